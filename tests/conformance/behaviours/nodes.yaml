# The scheduler and the kubelet, and the controllers that depend on pods running.
cluster: node
define:
  - &labels {app: web}
  - &serving [sh, -c, "trap 'exit 0' TERM; sleep 1d & wait"]
  - &server {name: c, image: "example.test/busybox:1", command: *serving}
  - &pod {metadata: {name: p, labels: *labels}, spec: {containers: [*server]}}
  - &web {metadata: {name: web}, spec: {selector: {matchLabels: *labels}, template: {metadata: {labels: *labels}, spec: {containers: [*server]}}}}
  - &next-image {spec: {template: {spec: {containers: [{name: c, image: "example.test/busybox:2"}]}}}}
  - &done {name: c, image: "example.test/busybox:1", command: ["true"]}
  - &sigill {name: c, image: "example.test/sigill:1"}
  - &ready {status.conditions.type=Ready.status: "True"}
  - &succeeded {status.phase: Succeeded, status.conditions.type=PodReadyToStartContainers.status: "False"}
  - &failed {status.phase: Failed, status.conditions.type=PodReadyToStartContainers.status: "False"}
  - &running
    - POST /api/v1/~/pods: *pod
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *ready
      quiet: true
  - &refused
    - GET /api/v1/~/pods/p:
      until: {status.conditions.0.status: "False"}
  - &apart {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: *labels}}]}
  - &rolled-out {status.conditions.type=Progressing.reason: NewReplicaSetAvailable, status.availableReplicas: 1}
behaviours:
  pod-runs:
    - *running
    - GET /api/v1/~/pods/p
    - GET /api/v1/~/events?fieldSelector=reason=Started:
      until: {items.#: 1}
    - GET /api/v1/~/events?fieldSelector=reason=Scheduled:
    - GET /api/v1/~/events?fieldSelector=type=Normal:
      unordered: [items]
  pod-with-resources-on-the-host-network:
    - POST /api/v1/~/pods: *pod
      set:
        spec:
          hostNetwork: true
          containers: [{name: c, image: "example.test/busybox:1", command: *serving, resources: {requests: {cpu: 10m}, limits: {memory: 64Mi}}}]
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *ready
  pod-completes:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: {restartPolicy: Never, containers: [*done]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *succeeded
  pod-dies-on-an-illegal-instruction:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: {restartPolicy: Never, containers: [*sigill]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *failed
    - GET /api/v1/~/pods/p/log
  pod-is-built-for-another-cpu:
    - POST /api/v1/~/pods:
        metadata: {name: p}
        spec: {restartPolicy: Never, containers: [{name: c, image: "example.test/wrongarch:1", terminationMessagePolicy: FallbackToLogsOnError}]}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *failed
    - GET /api/v1/~/pods/p/log
  pod-lacks-its-command:
    images: {example.test/busybox: {fails: command-not-found}}
    steps:
      - POST /api/v1/~/pods: {metadata: {name: p}, spec: {restartPolicy: Never, containers: [{name: c, image: "example.test/busybox:1", command: [none]}]}}
        quiet: true
      - GET /api/v1/~/pods/p:
        until: *failed
  pod-backs-off:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: {containers: [*sigill]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.0.state.waiting.reason: CrashLoopBackOff, status.containerStatuses.0.restartCount: 2}
      within: 2m
    - GET /api/v1/~/events?fieldSelector=reason=BackOff:
  pod-cannot-pull:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: {containers: [{name: c, image: "example.test/absent:1"}]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.0.state.waiting.reason: ImagePullBackOff}
      within: 2m
  pod-may-not-pull:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: {containers: [{name: c, image: "example.test/absent:1", imagePullPolicy: Never}]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.0.state.waiting.message: "*"}
  pod-has-an-empty-tag:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: {containers: [{name: c, image: "example.test/busybox:"}]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.0.state.waiting.message: "*"}
  pod-waits-for-a-secret-and-its-key:
    - POST /api/v1/~/pods: *pod
      set: {spec: {containers: [{name: c, image: "example.test/busybox:1", command: *serving, env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}]}]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.0.state.waiting.reason: CreateContainerConfigError}
    - GET /api/v1/~/pods/p/log
    - POST /api/v1/~/secrets: {metadata: {name: db}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.0.state.waiting.message: "couldn't find key password in Secret $ns/db"}
      quiet: true
    - MERGE /api/v1/~/secrets/db: {stringData: {password: x}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *ready
  pod-waits-for-a-config-map-volume:
    - POST /api/v1/~/pods: *pod
      set:
        spec:
          volumes: [{name: v, configMap: {name: settings, items: [{key: k, path: k}]}}]
          containers: [{name: c, image: "example.test/busybox:1", command: *serving, volumeMounts: [{name: v, mountPath: /v}]}]
      quiet: true
    - GET /api/v1/~/events?fieldSelector=reason=FailedMount:
      until: {items.#: 1}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.#: 1}
    - POST /api/v1/~/configmaps: {metadata: {name: settings}}
      quiet: true
    - GET /api/v1/~/events?fieldSelector=reason=FailedMount:
      until: {items.#: 2}
      unordered: [items]
  pod-may-not-run-as-root:
    - POST /api/v1/~/pods: *pod
      set: {spec: {securityContext: {runAsNonRoot: true, runAsUser: 0}}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.0.state.waiting.reason: CreateContainerConfigError}
  pod-runs-init-containers-and-a-sidecar:
    - POST /api/v1/~/pods:
        metadata: {name: p}
        spec:
          restartPolicy: Never
          initContainers:
            - {name: first, image: "example.test/busybox:1", command: ["true"]}
            - {name: side, image: "example.test/busybox:1", command: *serving, restartPolicy: Always}
          containers: [*done]
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *succeeded
  pod-fails-in-its-init-container:
    - POST /api/v1/~/pods: *pod
      set: {spec: {restartPolicy: Never, initContainers: [{name: first, image: "example.test/sigill:1"}]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *failed
    - GET /api/v1/~/pods/p/log
  pod-is-never-ready:
    images: {example.test/busybox: {fails: never-ready}}
    steps:
      - POST /api/v1/~/pods: *pod
        set: {spec: {containers: [{name: c, image: "example.test/busybox:1", command: *serving, readinessProbe: {httpGet: {port: 8080, path: /healthz}}}]}}
        quiet: true
      - GET /api/v1/~/events?fieldSelector=reason=Unhealthy:
        until: {items.#: 1}
      - GET /api/v1/~/pods/p:
        until: {status.phase: Running}
  pod-waits-at-a-readiness-gate:
    - POST /api/v1/~/pods: *pod
      set: {spec: {readinessGates: [{conditionType: example.test/open}]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.conditions.type=Ready.reason: ReadinessGatesNotReady}
    - STRATEGIC /api/v1/~/pods/p/status: {status: {conditions: [{type: example.test/open, status: "True"}]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *ready
  pod-passes-its-deadline:
    - POST /api/v1/~/pods: *pod
      set: {spec: {activeDeadlineSeconds: 15}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.phase: Failed, status.containerStatuses.0.state.terminated.exitCode: 0}
      within: 2m
  pod-is-stopped-before-it-goes:
    - POST /api/v1/~/pods: *pod
      set: {metadata: {finalizers: [example.test/hold]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *ready
      quiet: true
    - DELETE /api/v1/~/pods/p:
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {metadata.deletionGracePeriodSeconds: 0}
    - MERGE /api/v1/~/pods/p: {metadata: {finalizers: null}}
      quiet: true
  pod-restarts-with-a-new-image:
    - *running
    - STRATEGIC /api/v1/~/pods/p: {spec: {containers: [{name: c, image: "example.test/busybox:2"}]}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.containerStatuses.0.restartCount: 1, status.containerStatuses.0.ready: true}
  kubelet-rejects-a-pod-that-does-not-suit-it:
    - POST /api/v1/~/pods: *pod
      set: {spec: {nodeName: $node, nodeSelector: {pool: none}}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {status.phase: Failed}
  log-options:
    images: {example.test/busybox: {logs: [one, two, three]}}
    steps:
      - POST /api/v1/~/pods:
          metadata: {name: p}
          spec: {restartPolicy: Never, containers: [{name: c, image: "example.test/busybox:1", command: [sh, -c, "echo one; echo two; echo three"]}]}
        quiet: true
      - GET /api/v1/~/pods/p:
        until: {status.phase: Succeeded}
        quiet: true
      - GET /api/v1/~/pods/p/log
      - GET /api/v1/~/pods/p/log?follow=true
      - GET /api/v1/~/pods/p/log?tailLines=1
      - GET /api/v1/~/pods/p/log?limitBytes=5
      - GET /api/v1/~/pods/p/log?timestamps=true&tailLines=1
      - GET /api/v1/~/pods/p/log?previous=true
      - GET /api/v1/~/pods/p/log?container=other
      - GET /api/v1/~/pods/p/log?tailLines=-1&limitBytes=0
      - GET /api/v1/~/pods/p/log?tailLines=many
      - GET /api/v1/~/pods/none/log
  log-and-exec-of-a-pod-with-no-node:
    - POST /api/v1/~/pods:
        metadata: {name: p}
        spec:
          schedulerName: none
          initContainers: [{name: first, image: "example.test/busybox:1"}]
          containers: [*server, {name: d, image: "example.test/busybox:1"}]
      quiet: true
    - GET /api/v1/~/pods/p/log
    - GET /api/v1/~/pods/p/log?container=d
    - GET /api/v1/~/pods/p/exec?container=d&command=true&stdout=true
  exec-needs-an-upgrade:
    - *running
    - GET /api/v1/~/pods/p/exec?command=true&stdout=true
  scheduler-finds-too-little:
    - POST /api/v1/~/pods: *pod
      set: {spec: {containers: [{name: c, image: "example.test/busybox:1", resources: {limits: {cpu: "999", example.test/gpu: "1"}}}]}}
      quiet: true
    - *refused
  scheduler-finds-no-such-label:
    - POST /api/v1/~/pods: *pod
      set: {spec: {nodeSelector: {pool: none}}}
      quiet: true
    - *refused
  scheduler-finds-no-such-claim:
    - POST /api/v1/~/pods: *pod
      set: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
      quiet: true
    - *refused
  scheduler-finds-an-unbound-claim:
    - POST /api/v1/~/persistentvolumeclaims:
        metadata: {name: data}
        spec: {storageClassName: none, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/pods: *pod
      set: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
      quiet: true
    - *refused
  scheduler-finds-no-local-volume:
    - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: {name: $ns}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}
      quiet: true
    - POST /api/v1/~/persistentvolumeclaims:
        metadata: {name: data}
        spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/pods: *pod
      set: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
      quiet: true
    - *refused
  scheduler-keeps-pods-apart:
    - POST /api/v1/~/pods: *pod
      set: {metadata: {name: first}, spec: {affinity: {podAntiAffinity: *apart}}}
      quiet: true
    - GET /api/v1/~/pods/first:
      until: *ready
      quiet: true
    - POST /api/v1/~/pods: *pod
      set: {metadata: {name: second}, spec: {affinity: {podAntiAffinity: *apart}}}
      quiet: true
    - GET /api/v1/~/pods/second:
      until: {status.conditions.0.status: "False"}
    - POST /api/v1/~/pods: *pod
      quiet: true
    - *refused
  scheduler-waits-for-a-companion:
    - POST /api/v1/~/pods: *pod
      set: {metadata: {labels: {app: other}}, spec: {affinity: {podAffinity: *apart}}}
      quiet: true
    - *refused
    - POST /api/v1/~/pods: *pod
      set: {metadata: {name: companion}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *ready
  scheduler-cannot-spread-without-zones:
    - POST /api/v1/~/pods: *pod
      set: {spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: example.test/rack, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: *labels}}]}}
      quiet: true
    - *refused
  scheduler-finds-a-host-port-taken:
    - POST /api/v1/~/pods: &listener
        metadata: {name: p}
        spec: {hostNetwork: true, containers: [{name: c, image: "example.test/busybox:1", command: *serving, ports: [{containerPort: 18231}]}]}
      set: {metadata: {name: first}}
      quiet: true
    - GET /api/v1/~/pods/first:
      until: *ready
      quiet: true
    - POST /api/v1/~/pods: *listener
      quiet: true
    - *refused
  scheduler-waits-at-a-gate:
    - POST /api/v1/~/pods: *pod
      set: {spec: {schedulingGates: [{name: example.test/wait}]}}
      quiet: true
    - SLEEP 1s
    - GET /api/v1/~/pods/p
    - MERGE /api/v1/~/pods/p: {spec: {schedulingGates: null}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: *ready
  service-lists-a-ready-pod:
    - POST /api/v1/~/pods: *pod
      set: {spec: {hostname: one, subdomain: web}}
      quiet: true
    - POST /api/v1/~/services: {metadata: {name: web}, spec: {clusterIP: None, selector: *labels, ports: [{port: 80, targetPort: 8080}]}}
      quiet: true
    - GET /apis/discovery.k8s.io/v1/~/endpointslices:
      until: {items.0.endpoints.0.conditions.ready: true}
    - GET /api/v1/~/endpoints/web:
      until: {subsets.0.addresses.#: 1}
  deployment-rolls-out:
    - POST /apis/apps/v1/~/deployments: *web
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: *rolled-out
    - STRATEGIC /apis/apps/v1/~/deployments/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.observedGeneration: 2, status.replicas: 1, status.conditions.type=Progressing.reason: NewReplicaSetAvailable}
    - GET /apis/apps/v1/~/replicasets
    - GET /api/v1/~/events?fieldSelector=reason=ScalingReplicaSet:
      until: {items.#: 3}
  stateful-set-updates-down-to-its-partition:
    - POST /apis/apps/v1/~/statefulsets: *web
      set: {spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}}}
      quiet: true
    - GET /apis/apps/v1/~/statefulsets/web:
      until: {status.availableReplicas: 2}
    - STRATEGIC /apis/apps/v1/~/statefulsets/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/statefulsets/web:
      until: {status.observedGeneration: 2, status.updatedReplicas: 1, status.availableReplicas: 2}
    - MERGE /apis/apps/v1/~/statefulsets/web: {spec: {updateStrategy: {rollingUpdate: {partition: 0}}}}
      quiet: true
    - GET /apis/apps/v1/~/statefulsets/web:
      until: {status.updatedReplicas: 2, status.currentReplicas: 2, status.availableReplicas: 2}
  daemon-set-rolls-out:
    - POST /apis/apps/v1/~/daemonsets: *web
      quiet: true
    - GET /apis/apps/v1/~/daemonsets/web:
      until: {status.numberAvailable: 1}
    - GET /api/v1/~/pods
    - STRATEGIC /apis/apps/v1/~/daemonsets/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/daemonsets/web:
      until: {status.observedGeneration: 2, status.updatedNumberScheduled: 1, status.numberAvailable: 1}
  job-runs-to-its-completions:
    - POST /apis/batch/v1/~/jobs:
        metadata: {name: j}
        spec: {completions: 3, parallelism: 2, completionMode: Indexed, template: {spec: {restartPolicy: Never, containers: [*done]}}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Complete.status: "True"}
  job-gives-up-after-its-limit:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {backoffLimit: 1, template: {spec: {restartPolicy: Never, containers: [*sigill]}}}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Failed.status: "True"}
  job-deletes-a-pod-that-restarts-too-often:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: OnFailure, containers: [*sigill]}}}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Failed.status: "True"}
    - GET /api/v1/~/pods:
      until: {items.#: 0}
  job-fails-by-its-policy:
    - POST /apis/batch/v1/~/jobs:
        metadata: {name: j}
        spec:
          podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [132]}}]}
          template: {spec: {restartPolicy: Never, containers: [*sigill]}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Failed.status: "True"}
