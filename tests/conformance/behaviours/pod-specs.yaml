define:
  - &image "example.test/app:1"
  - &c {name: c, image: *image}
  - &meta {name: p}
  - &quiet {automountServiceAccountToken: false}
  - &pod
    - POST /api/v1/~/pods: {metadata: *meta, spec: {<<: *quiet, activeDeadlineSeconds: 50, containers: [*c]}}
      quiet: true
  - &sized
    - POST /api/v1/~/pods:
        metadata: *meta
        spec: {<<: *quiet, containers: [{<<: *c, resources: {requests: {cpu: 100m, memory: 1Mi}, limits: {cpu: 1}}}]}
      quiet: true
behaviours:
  no-containers:
    - POST /api/v1/~/pods: {metadata: *meta}
    - POST /api/v1/~/podtemplates: {metadata: *meta}
  container-names-and-images:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers: [{}, {name: A_b, image: " x"}, *c, *c, {name: a.b, image: x, imagePullPolicy: Maybe, terminationMessagePolicy: x}]
          initContainers: [*c, {name: i, image: x, restartPolicy: Never}]
  pull-policy-follows-the-tag:
    - POST /api/v1/~/podtemplates:
        metadata: *meta
        template:
          spec:
            containers:
              - {name: a, image: app}
              - {name: b, image: "app:latest"}
              - {name: c, image: "example.test:5000/app"}
              - {name: d, image: "App"}
              - {name: e, image: "app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
              - {name: f, image: "app:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
  defaults-of-a-full-pod:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          <<: *quiet
          hostNetwork: true
          serviceAccount: default
          containers:
            - <<: *c
              ports: [{containerPort: 80}]
              env: [{name: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: b, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
              resources: {limits: {cpu: 0.0001, memory: 1.5Gi}}
              livenessProbe: {httpGet: {port: 80}}
              readinessProbe: {grpc: {port: 80}}
              startupProbe: {exec: {command: [a]}}
              lifecycle: {preStop: {httpGet: {port: 80}}}
          volumes:
            - {name: a}
            - {name: b, secret: {secretName: s}}
            - {name: c, configMap: {name: s}}
            - {name: d, hostPath: {path: /a}}
            - {name: e, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.labels}}]}}
            - {name: f, projected: {sources: [{serviceAccountToken: {path: t}}]}}
            - {name: g, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
            - {name: h, rbd: {monitors: [m], image: i}}
            - {name: i, azureDisk: {diskName: d, diskURI: "https://example.test/d"}}
  quantities-become-canonical:
    - POST /api/v1/~/resourcequotas:
        metadata: *meta
        spec: {hard: {cpu: "1.500", memory: 1024Mi, pods: 1e3, limits.cpu: "0.5", limits.memory: "+1", requests.cpu: 2000m, requests.memory: 0.5Ki, requests.storage: 1000Ki, secrets: 12e6, services: 1000000}}
  disabled-features-are-dropped:
    - POST /api/v1/~/podtemplates:
        metadata: *meta
        template: {spec: {hostnameOverride: a, containers: [{<<: *c, lifecycle: {stopSignal: SIGINT}}]}}
    - POST /api/v1/~/podtemplates: {metadata: {name: q}, template: {spec: {containers: [*c], volumes: [{name: v, image: {reference: x}}]}}}
  quality-of-service:
    - POST /api/v1/~/pods: {metadata: {name: a}, spec: {<<: *quiet, containers: [{<<: *c, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}
    - POST /api/v1/~/pods: {metadata: {name: b}, spec: {<<: *quiet, containers: [{<<: *c, resources: {requests: {cpu: 0}}}]}}
    - POST /api/v1/~/pods: {metadata: {name: c}, spec: {<<: *quiet, resources: {limits: {cpu: 1, memory: 1Gi}}, containers: [{<<: *c, resources: {requests: {cpu: 100m}}}]}}
  ports:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers:
            - <<: *c
              ports:
                - {}
                - {containerPort: 70000, hostPort: -1, protocol: tcp, name: a-very-long-port-name}
                - {containerPort: 1, name: "-1--"}
                - {containerPort: 2, name: a, hostPort: 8}
                - {containerPort: 3, name: a, hostPort: 8}
  host-network-ports:
    - POST /api/v1/~/pods: {metadata: *meta, spec: {hostNetwork: true, containers: [{<<: *c, ports: [{containerPort: 1, hostPort: 2}]}]}}
  variables:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers:
            - <<: *c
              env:
                - {}
                - {name: a=b}
                - {name: a, valueFrom: {}}
                - {name: a, value: x, valueFrom: {secretKeyRef: {key: "a b"}}}
                - {name: a, valueFrom: {configMapKeyRef: {name: a}, fieldRef: {}}}
              envFrom: [{}, {prefix: "=", configMapRef: {}}, {configMapRef: {name: a}, secretRef: {name: B}}]
  downward-api:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers:
            - <<: *c
              env:
                - {name: a, valueFrom: {fieldRef: {fieldPath: spec.nope}}}
                - {name: a, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}
                - {name: a, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a b']"}}}
                - {name: a, valueFrom: {fieldRef: {fieldPath: "metadata.name['a']"}}}
                - {name: a, valueFrom: {fieldRef: {apiVersion: v2, fieldPath: metadata.name}}}
                - {name: a, valueFrom: {resourceFieldRef: {resource: cpu}}}
                - {name: a, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 2}}}
                - {name: a, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1m}}}
          volumes:
            - {name: v, downwardAPI: {items: [{}, {path: ../a, fieldRef: {fieldPath: spec.nodeName}}, {path: a, resourceFieldRef: {resource: limits.cpu}}]}}
  probes:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers:
            - <<: *c
              livenessProbe: {successThreshold: 2, periodSeconds: -1, terminationGracePeriodSeconds: 0}
              readinessProbe: {exec: {}, tcpSocket: {port: 1}, terminationGracePeriodSeconds: 1}
              startupProbe: {httpGet: {port: Bad_Port, scheme: FTP, httpHeaders: [{name: "a b", value: x}]}}
              lifecycle: {postStart: {}, preStop: {sleep: {seconds: 99}}}
            - {name: d, image: x, livenessProbe: {tcpSocket: {}}, readinessProbe: {grpc: {port: 0}}, restartPolicy: Always}
  init-containers-have-no-probes:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers: [*c]
          initContainers:
            - {name: i, image: x, lifecycle: {}, livenessProbe: {}, readinessProbe: {}, startupProbe: {}}
            - {name: j, image: x, restartPolicy: Always, livenessProbe: {}}
  resources:
    - POST /api/v1/~/podtemplates:
        metadata: *meta
        template:
          spec:
            containers:
              - {name: a, image: x, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}
              - {name: b, image: x, resources: {requests: {memory: -1}}}
              - {name: c, image: x, resources: {limits: {gpu: 1}}}
              - {name: d, image: x, resources: {requests: {example.test/gpu: 500m}}}
              - {name: e, image: x, resources: {requests: {example.test/gpu: 1}, limits: {example.test/gpu: 2}}}
              - {name: f, image: x, resources: {limits: {hugepages-2Mi: 3Mi}}}
              - {name: g, image: x, resources: {claims: [{name: x}]}, resizePolicy: [{resourceName: disk, restartPolicy: x}]}
  pod-level-resources:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec: {resources: {requests: {cpu: 1}, limits: {cpu: 1}}, containers: [{<<: *c, resources: {limits: {cpu: 2}}}]}
    - POST /api/v1/~/podtemplates: {metadata: *meta, template: {spec: {resources: {limits: {ephemeral-storage: 1}}, containers: [*c]}}}
  resource-claims:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec: {containers: [*c], resourceClaims: [{name: a}, {name: a, resourceClaimName: B, resourceClaimTemplateName: c}]}
  volumes:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers: [{<<: *c, volumeMounts: [{name: s, mountPath: /s}]}]
          volumes:
            - {}
            - {name: a}
            - {name: a}
            - {name: B, emptyDir: {sizeLimit: -1}, secret: {secretName: s}}
            - {name: s, secret: {defaultMode: 999, items: [{}, {key: k, path: /a/.., mode: -1}, {key: k, path: ..a}]}}
            - {name: m, configMap: {}}
            - {name: h, hostPath: {path: /a/../b, type: Folder}}
            - {name: e, hostPath: {}}
            - {name: k, persistentVolumeClaim: {}}
            - {name: f, nfs: {path: a}}
            - {name: i, csi: {}}
            - {name: j, ephemeral: {}}
            - {name: l, ephemeral: {volumeClaimTemplate: {metadata: {name: a}, spec: {}}}}
  projected-volumes:
    - POST /api/v1/~/podtemplates:
        metadata: *meta
        template:
          spec:
            containers: [*c]
            volumes:
              - name: v
                projected:
                  sources:
                    - {secret: {items: [{key: a, path: a}]}, configMap: {name: m, items: [{key: a, path: a}]}}
                    - {serviceAccountToken: {expirationSeconds: 5}}
  mounts:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          volumes: [{name: v}]
          containers:
            - <<: *c
              volumeMounts:
                - {}
                - {name: nope, mountPath: /a}
                - {name: v, mountPath: /a, subPath: /x/.., subPathExpr: ../y}
                - {name: v, mountPath: /b, mountPropagation: Bidirectional, recursiveReadOnly: Enabled}
                - {name: v, mountPath: /c, mountPropagation: Up, recursiveReadOnly: x}
              volumeDevices: [{name: v, devicePath: /c}, {name: w}]
  security-contexts:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          hostPID: true
          shareProcessNamespace: true
          securityContext: {runAsUser: -1, fsGroup: -1, runAsGroup: -2, supplementalGroups: [-1], fsGroupChangePolicy: x, seccompProfile: {type: Localhost}, supplementalGroupsPolicy: x, seLinuxChangePolicy: x, sysctls: [{name: "A b"}, {name: a.b}, {name: a.b}, {}]}
          containers:
            - <<: *c
              securityContext: {runAsUser: -1, privileged: true, allowPrivilegeEscalation: false, procMount: Unmasked, capabilities: {add: [CAP_SYS_ADMIN]}}
            - {name: d, image: x, securityContext: {seccompProfile: {type: x, localhostProfile: a}, appArmorProfile: {type: Localhost}}}
            - {name: e, image: x, securityContext: {seccompProfile: {}, appArmorProfile: {type: x}}}
  user-namespaces:
    - POST /api/v1/~/pods: {metadata: *meta, spec: {containers: [*c], hostUsers: false, hostNetwork: true, hostPID: true, hostIPC: true, securityContext: {sysctls: [{name: net.a}]}}}
  operating-systems:
    - POST /api/v1/~/pods: {metadata: *meta, spec: {os: {name: windows}, hostPID: true, securityContext: {runAsUser: 1}, containers: [{<<: *c, securityContext: {privileged: false}}]}}
    - POST /api/v1/~/pods: {metadata: *meta, spec: {os: {name: linux}, securityContext: {windowsOptions: {}}, containers: [*c]}}
  node-affinity:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers: [*c]
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{}, {key: a, operator: In}, {key: a, operator: Exists, values: ["a b"]}, {key: a, operator: Gt}]
                    matchFields: [{key: a, operator: Exists}, {key: metadata.name, operator: In, values: [A, b]}]
              preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0, preference: {matchExpressions: [{key: a, operator: In, values: ["a b"]}]}}]
    - POST /api/v1/~/pods: {metadata: *meta, spec: {containers: [*c], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}}}
  pod-affinity:
    - POST /api/v1/~/pods:
        metadata: {name: p, labels: {a: b}}
        spec:
          containers: [*c]
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {namespaces: [A], matchLabelKeys: [a]}
                - {topologyKey: k, labelSelector: {matchLabels: {a: b}}, matchLabelKeys: [a]}
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - {weight: 101, podAffinityTerm: {topologyKey: k, labelSelector: {matchExpressions: [{key: a, operator: Is}]}}}
  label-keys-join-the-selector:
    - POST /api/v1/~/pods:
        metadata: {name: p, labels: {a: b, c: d}}
        spec:
          <<: *quiet
          containers: [*c]
          affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k, labelSelector: {}, matchLabelKeys: [a, z], mismatchLabelKeys: [c]}]}}
          topologySpreadConstraints: [{maxSkew: 1, topologyKey: k, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [a]}]
  topology-spread:
    - POST /api/v1/~/pods:
        metadata: *meta
        spec:
          containers: [*c]
          topologySpreadConstraints:
            - {}
            - {maxSkew: 1, topologyKey: k, whenUnsatisfiable: ScheduleAnyway, minDomains: 0, nodeTaintsPolicy: x, matchLabelKeys: [a]}
            - {maxSkew: 1, topologyKey: k, whenUnsatisfiable: ScheduleAnyway}
  tolerations:
    - POST /api/v1/~/podtemplates:
        metadata: *meta
        template:
          spec:
            containers: [*c]
            tolerations: [{}, {key: "a b", value: "c d"}, {key: a, operator: Exists, value: x}, {key: a, operator: Is, effect: x, tolerationSeconds: 1}]
  names-and-policies:
    - POST /api/v1/~/podtemplates:
        metadata: *meta
        template:
          metadata: {labels: {"a b": c}, annotations: {"a b": c}}
          spec:
            containers: [*c]
            restartPolicy: Sometimes
            dnsPolicy: x
            nodeSelector: {a: "b c"}
            serviceAccountName: A
            nodeName: A
            hostname: a.b
            subdomain: A
            activeDeadlineSeconds: 0
            priorityClassName: A
            runtimeClassName: A
            preemptionPolicy: x
            readinessGates: [{conditionType: "a b"}]
            schedulingGates: [{name: a}, {name: a}]
            hostAliases: [{ip: x, hostnames: [A]}]
            ephemeralContainers: [{name: e, image: x}]
  dns:
    - POST /api/v1/~/pods: {metadata: *meta, spec: {containers: [*c], dnsPolicy: None}}
    - POST /api/v1/~/pods: {metadata: *meta, spec: {containers: [*c], dnsPolicy: None, dnsConfig: {}}}
    - POST /api/v1/~/pods: {metadata: *meta, spec: {containers: [*c], dnsConfig: {nameservers: [a, 10.0.0.1, 10.0.0.2, 10.0.0.3], searches: [A, _a.b., .], options: [{}]}}}
  special-annotations:
    - POST /api/v1/~/pods:
        metadata: {name: p, annotations: {controller.kubernetes.io/pod-deletion-cost: x, container.apparmor.security.beta.kubernetes.io/z: x, seccomp.security.alpha.kubernetes.io/pod: x}}
        spec: {containers: [*c]}
  app-armor-annotation-becomes-a-field:
    - POST /api/v1/~/pods: {metadata: {name: p, annotations: {container.apparmor.security.beta.kubernetes.io/c: unconfined}}, spec: {<<: *quiet, containers: [*c]}}
  warnings:
    - POST /api/v1/~/podtemplates:
        metadata: *meta
        template:
          metadata: {annotations: {scheduler.alpha.kubernetes.io/critical-pod: "", seccomp.security.alpha.kubernetes.io/pod: runtime/default, container.apparmor.security.beta.kubernetes.io/c: unconfined}}
          spec:
            nodeSelector: {beta.kubernetes.io/os: linux}
            affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: node-role.kubernetes.io/master, operator: Exists}]}]}}, podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k}]}}
            topologySpreadConstraints: [{maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}]
            imagePullSecrets: [{name: a}, {name: a}, {}]
            hostAliases: [{ip: 10.0.0.1}, {ip: 10.0.0.1}, {ip: 10.0.0.02}]
            volumes: [{name: g, gitRepo: {repository: r}}]
            terminationGracePeriodSeconds: -1
            containers:
              - {<<: *c, env: [{name: a}, {name: a}], resources: {limits: {memory: 100m}}, ports: [{containerPort: 1, name: a}, {containerPort: 1}]}
              - {name: d, image: x, ports: [{containerPort: 1, hostPort: 2, name: a}]}
      quiet: true
  dotted-name-warns:
    - POST /api/v1/~/pods: {metadata: {name: a.b}, spec: {containers: [*c]}}
      quiet: true
  image-may-change:
    - *pod
    - STRATEGIC /api/v1/~/pods/p: {spec: {containers: [{name: c, image: other}]}, status: {phase: Running}}
  other-fields-may-not:
    - *pod
    - STRATEGIC /api/v1/~/pods/p: {spec: {containers: [{name: c, command: [a], env: [{name: a, value: b}]}], hostname: h}}
    - MERGE /api/v1/~/pods/p: {spec: {restartPolicy: Never}}
    - STRATEGIC /api/v1/~/pods/p: {spec: {containers: [{name: c, resources: {limits: {cpu: 1}}}]}}
  containers-may-not-be-added:
    - *pod
    - STRATEGIC /api/v1/~/pods/p: {spec: {containers: [{name: d, image: x}]}}
  deadline-only-shrinks:
    - *pod
    - MERGE /api/v1/~/pods/p: {spec: {activeDeadlineSeconds: 60}}
    - MERGE /api/v1/~/pods/p: {spec: {activeDeadlineSeconds: null}}
    - MERGE /api/v1/~/pods/p: {spec: {activeDeadlineSeconds: 40}}
  tolerations-only-grow:
    - POST /api/v1/~/pods: {metadata: *meta, spec: {containers: [*c], tolerations: [{key: a}]}}
      quiet: true
    - MERGE /api/v1/~/pods/p: {spec: {tolerations: [{key: b}]}}
  gated-pod:
    - POST /api/v1/~/pods: {metadata: *meta, spec: {<<: *quiet, containers: [*c], nodeSelector: {a: b}, schedulingGates: [{name: a}]}}
    - GET /api/v1/~/pods:
      accept: table
    - MERGE /api/v1/~/pods/p: {spec: {schedulingGates: [{name: b}], nodeSelector: {a: c}}}
    - MERGE /api/v1/~/pods/p: {spec: {schedulingGates: null, nodeSelector: {c: d}}}
  ephemeral-containers:
    - *pod
    - STRATEGIC /api/v1/~/pods/p/ephemeralcontainers: {spec: {ephemeralContainers: [{name: c, image: x, targetContainerName: z, ports: [{containerPort: 1}]}]}}
    - STRATEGIC /api/v1/~/pods/p/ephemeralcontainers: {spec: {hostname: ignored, ephemeralContainers: [{name: e, image: x}]}}
    - STRATEGIC /api/v1/~/pods/p/ephemeralcontainers: {spec: {ephemeralContainers: [{name: e, image: z}]}}
    - MERGE /api/v1/~/pods/p/ephemeralcontainers: {spec: {ephemeralContainers: []}}
  resize:
    - *sized
    - STRATEGIC /api/v1/~/pods/p/resize: {spec: {containers: [{name: c, resources: {requests: {cpu: 200m}}}]}}
    - STRATEGIC /api/v1/~/pods/p/resize: {spec: {containers: [{name: c, resources: {requests: {cpu: 1}, limits: {memory: 1Mi}}}]}}
    - STRATEGIC /api/v1/~/pods/p/resize: {spec: {containers: [{name: c, resources: {limits: null}}]}}
    - STRATEGIC /api/v1/~/pods/p/resize: {spec: {containers: [{name: c, resources: {requests: {ephemeral-storage: 1}}}]}}
  status-updates:
    - *pod
    - MERGE /api/v1/~/pods/p/status: {spec: {hostname: ignored}, status: {phase: Running, podIP: 10.0.0.1}}
    - MERGE /api/v1/~/pods/p/status: {status: {qosClass: Guaranteed, podIP: x, nominatedNodeName: A, conditions: [{type: "a b", status: "True"}]}}
  status-column:
    - *pod
    - MERGE /api/v1/~/pods/p/status: {status: {phase: Running, containerStatuses: [{name: c, restartCount: 2, state: {terminated: {exitCode: 1, signal: 9}}}]}}
      quiet: true
    - GET /api/v1/~/pods:
      accept: table
  selectable-fields:
    - *pod
    - GET /api/v1/~/pods?fieldSelector=status.phase=Pending,spec.nodeName=,spec.hostNetwork=false,spec.restartPolicy=Always
    - GET /api/v1/~/pods?fieldSelector=spec.hostname=a
