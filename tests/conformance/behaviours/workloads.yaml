# What the workload controllers write, with no node: pods stay Pending unless a step writes their status.
cluster: controllers
define:
  - &labels {app: web}
  - &pod {containers: [{name: c, image: "example.test/busybox:1"}]}
  - &template {metadata: {labels: *labels}, spec: *pod}
  - &one {selector: {matchLabels: *labels}, template: *template}
  - &web {metadata: {name: web}, spec: *one}
  - &next-image {spec: {template: {spec: {containers: [{name: c, image: "example.test/busybox:2"}]}}}}
  - &deployed
    - POST /apis/apps/v1/~/deployments: *web
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.updatedReplicas: 1}
      quiet: true
  - &no-pods
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {pods: "0"}}}
      quiet: true
    - GET /api/v1/~/resourcequotas/q:
      until: {status.used.pods: "0"}
      quiet: true
  - &unscheduled {items.0.status.conditions.0.reason: Unschedulable}
  - &task {spec: {restartPolicy: Never, containers: [{name: c, image: "example.test/busybox:1"}]}}
  - &first-pod
    - GET /api/v1/~/pods:
      until: *unscheduled
      as: pods
      quiet: true
  - &claim {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
behaviours:
  deployment-makes-a-replica-set-and-a-pod:
    - *deployed
    - GET /apis/apps/v1/~/deployments/web
    - GET /apis/apps/v1/~/replicasets
    - GET /api/v1/~/pods:
      until: *unscheduled
  deployment-reports-its-scaling:
    - *deployed
    - GET /api/v1/~/events?fieldSelector=reason=ScalingReplicaSet:
      until: {items.#: 1}
    - GET /api/v1/~/events?fieldSelector=reason=SuccessfulCreate:
      until: {items.#: 1}
    - GET /api/v1/~/events?fieldSelector=reason=FailedScheduling:
      until: {items.#: 1}
  deployment-scales:
    - *deployed
    - MERGE /apis/apps/v1/~/deployments/web: {spec: {replicas: 3}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.updatedReplicas: 3}
    - GET /apis/apps/v1/~/replicasets
    - MERGE /apis/apps/v1/~/deployments/web: {spec: {replicas: 0}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.conditions.type=Progressing.reason: NewReplicaSetAvailable}
  deployment-surges-no-further-while-nothing-is-ready:
    - POST /apis/apps/v1/~/deployments: *web
      set: {spec: {replicas: 4}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.updatedReplicas: 4}
      quiet: true
    - STRATEGIC /apis/apps/v1/~/deployments/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.updatedReplicas: 2, status.replicas: 5, status.unavailableReplicas: 5}
    - GET /apis/apps/v1/~/replicasets
    - MERGE /apis/apps/v1/~/deployments/web: {spec: {replicas: 8}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.replicas: 10, status.updatedReplicas: 4}
    - GET /apis/apps/v1/~/replicasets
  deployment-rolls-back-to-an-old-replica-set:
    - POST /apis/apps/v1/~/deployments: *web
      set: {metadata: {annotations: {kubernetes.io/change-cause: first}}, spec: {replicas: 0}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.conditions.type=Progressing.reason: NewReplicaSetAvailable}
    - STRATEGIC /apis/apps/v1/~/deployments/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.observedGeneration: 2, status.conditions.type=Progressing.reason: NewReplicaSetAvailable}
      quiet: true
    - STRATEGIC /apis/apps/v1/~/deployments/web: {spec: {template: *template}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.observedGeneration: 3, metadata.annotations.'deployment.kubernetes.io/revision': "3"}
    - GET /apis/apps/v1/~/replicasets
  deployment-keeps-to-its-history-limit:
    - POST /apis/apps/v1/~/deployments: *web
      set: {spec: {replicas: 0, revisionHistoryLimit: 0}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.observedGeneration: 1}
      quiet: true
    - STRATEGIC /apis/apps/v1/~/deployments/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/replicasets:
      until: {items.#: 1, items.0.metadata.annotations.'deployment.kubernetes.io/revision': "2", items.0.status.observedGeneration: 1}
  deployment-pauses-and-resumes:
    - *deployed
    - MERGE /apis/apps/v1/~/deployments/web: {spec: {paused: true}}
      quiet: true
    - STRATEGIC /apis/apps/v1/~/deployments/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.observedGeneration: 3}
    - MERGE /apis/apps/v1/~/deployments/web: {spec: {paused: false}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.replicas: 2}
  deployment-made-paused-has-no-replica-set:
    - POST /apis/apps/v1/~/deployments: *web
      set: {spec: {paused: true}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.observedGeneration: 1}
    - GET /apis/apps/v1/~/replicasets
  deployment-recreates:
    - POST /apis/apps/v1/~/deployments: *web
      set: {spec: {strategy: {type: Recreate}}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.updatedReplicas: 1}
      quiet: true
    - STRATEGIC /apis/apps/v1/~/deployments/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.observedGeneration: 2, status.updatedReplicas: 1}
    - GET /apis/apps/v1/~/replicasets
  deployment-passes-its-progress-deadline:
    - POST /apis/apps/v1/~/deployments: *web
      set: {spec: {progressDeadlineSeconds: 4}}
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.conditions.type=Progressing.status: "False"}
  deployment-shows-why-pods-are-refused:
    - *no-pods
    - POST /apis/apps/v1/~/deployments: *web
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.conditions.#: 3}
    - GET /apis/apps/v1/~/replicasets
    - DELETE /api/v1/~/resourcequotas/q:
      quiet: true
    - GET /apis/apps/v1/~/deployments/web:
      until: {status.conditions.#: 2, status.replicas: 1}
  replica-set-adopts-and-releases:
    - POST /api/v1/~/pods: {metadata: {name: stray, labels: *labels}, spec: *pod}
      quiet: true
    - *first-pod
    - POST /apis/apps/v1/~/replicasets: *web
      quiet: true
    - GET /apis/apps/v1/~/replicasets/web:
      until: {status.replicas: 1}
    - GET /api/v1/~/pods
    - MERGE /api/v1/~/pods/stray: {metadata: {labels: {app: other}}}
      quiet: true
    - GET /api/v1/~/pods/stray:
      until: {metadata.ownerReferences: null}
    - GET /api/v1/~/pods?labelSelector=app=web:
      until: *unscheduled
  replica-set-counts-ready-pods:
    - POST /apis/apps/v1/~/replicasets: *web
      set: {spec: {minReadySeconds: 3600}}
      quiet: true
    - *first-pod
    - MERGE /api/v1/~/pods/${pods.items.0.metadata.name}/status: {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
      quiet: true
    - GET /apis/apps/v1/~/replicasets/web:
      until: {status.readyReplicas: 1}
  replication-controller-keeps-its-pods:
    - POST /api/v1/~/replicationcontrollers: {metadata: {name: web}, spec: {replicas: 2, template: *template}}
      quiet: true
    - GET /api/v1/~/replicationcontrollers/web:
      until: {status.replicas: 2}
  stateful-set-waits-for-its-first-pod:
    - POST /apis/apps/v1/~/statefulsets: *web
      set: {spec: {replicas: 2, serviceName: web, volumeClaimTemplates: [*claim]}}
      quiet: true
    - GET /apis/apps/v1/~/statefulsets/web:
      until: {status.replicas: 1}
    - GET /api/v1/~/pods:
      until: *unscheduled
    - GET /api/v1/~/persistentvolumeclaims
    - GET /apis/apps/v1/~/controllerrevisions
    - GET /api/v1/~/events?fieldSelector=reason=SuccessfulCreate:
      until: {items.#: 2}
      unordered: [items]
  stateful-set-starts-in-parallel-from-its-first-ordinal:
    - POST /apis/apps/v1/~/statefulsets: *web
      set: {spec: {replicas: 2, podManagementPolicy: Parallel, ordinals: {start: 5}}}
      quiet: true
    - GET /apis/apps/v1/~/statefulsets/web:
      until: {status.replicas: 2}
    - GET /api/v1/~/pods:
  stateful-set-owns-claims-that-go-with-it:
    - POST /apis/apps/v1/~/statefulsets: *web
      set: {spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, volumeClaimTemplates: [*claim]}}
      quiet: true
    - GET /api/v1/~/persistentvolumeclaims/data-web-0:
      until: {metadata.ownerReferences.#: 1}
    - DELETE /apis/apps/v1/~/statefulsets/web:
      quiet: true
    - GET /api/v1/~/persistentvolumeclaims/data-web-0:
      until: 404
  stateful-set-on-delete-leaves-its-pods:
    - POST /apis/apps/v1/~/statefulsets: *web
      set: {spec: {updateStrategy: {type: OnDelete}}}
      quiet: true
    - *first-pod
    - STRATEGIC /apis/apps/v1/~/statefulsets/web: *next-image
      quiet: true
    - GET /apis/apps/v1/~/statefulsets/web:
      until: {status.observedGeneration: 2}
    - DELETE /api/v1/~/pods/web-0:
      quiet: true
    - GET /apis/apps/v1/~/statefulsets/web:
      until: {status.updatedReplicas: 1}
  daemon-set-with-no-node-wants-nothing:
    - POST /apis/apps/v1/~/daemonsets: *web
      quiet: true
    - GET /apis/apps/v1/~/daemonsets/web:
      until: {status.observedGeneration: 1}
    - GET /apis/apps/v1/~/controllerrevisions
  job-tracks-its-pod-to-success:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {template: *task}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.active: 1}
    - GET /api/v1/~/pods:
      until: *unscheduled
      as: pods
    - MERGE /api/v1/~/pods/${pods.items.0.metadata.name}/status: {status: {phase: Succeeded}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Complete.status: "True"}
    - GET /api/v1/~/pods:
  job-counts-a-deleted-pod-as-failed:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {backoffLimit: 0, template: *task}}
      quiet: true
    - *first-pod
    - DELETE /api/v1/~/pods/${pods.items.0.metadata.name}:
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Failed.status: "True"}
  job-suspends-and-resumes:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {suspend: true, parallelism: 2, completions: 3, template: *task}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.#: 1}
    - MERGE /apis/batch/v1/~/jobs/j: {spec: {suspend: false}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.active: 2}
    - MERGE /apis/batch/v1/~/jobs/j: {spec: {suspend: true}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.active: null, status.terminating: 0}
  job-passes-its-deadline:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {activeDeadlineSeconds: 3, template: *task}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Failed.status: "True"}
  job-with-indexes:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {completionMode: Indexed, completions: 2, template: *task}}
      quiet: true
    - GET /api/v1/~/pods:
      until: *unscheduled
      as: pods
    - MERGE /api/v1/~/pods/${pods.items.0.metadata.name}/status: {status: {phase: Succeeded}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.completedIndexes: "0", status.active: 1}
  job-with-a-failed-index:
    - POST /apis/batch/v1/~/jobs:
        metadata: {name: j}
        spec: {completionMode: Indexed, completions: 1, backoffLimitPerIndex: 0, template: *task}
      quiet: true
    - GET /api/v1/~/pods:
      until: *unscheduled
      as: pods
    - MERGE /api/v1/~/pods/${pods.items.0.metadata.name}/status: {status: {phase: Failed}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Failed.status: "True"}
  job-meets-its-success-policy:
    - POST /apis/batch/v1/~/jobs:
        metadata: {name: j}
        spec: {completionMode: Indexed, completions: 3, successPolicy: {rules: [{succeededIndexes: "0"}]}, template: *task}
      quiet: true
    - *first-pod
    - MERGE /api/v1/~/pods/${pods.items.0.metadata.name}/status: {status: {phase: Succeeded}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Complete.status: "True"}
  job-with-nothing-to-do-expires:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {completions: 0, ttlSecondsAfterFinished: 5, template: *task}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.conditions.type=Complete.status: "True"}
    - GET /apis/batch/v1/~/jobs/j:
      until: 404
  job-whose-pods-are-refused-has-no-condition:
    - *no-pods
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {template: *task}}
      quiet: true
    - GET /apis/batch/v1/~/jobs/j:
      until: {status.startTime: "*"}
    - GET /api/v1/~/events?fieldSelector=reason=FailedCreate:
      until: {items.0.reason: FailedCreate}
  job-deleted-with-orphans-frees-its-pod:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: j}, spec: {template: *task}}
      quiet: true
    - *first-pod
    - DELETE /apis/batch/v1/~/jobs/j:
      quiet: true
    - GET /api/v1/~/pods:
      until: {items.0.metadata.finalizers: null, items.0.metadata.ownerReferences: null}
  cron-job-makes-a-job:
    - POST /apis/batch/v1/~/cronjobs:
        metadata: {name: tick}
        spec: {schedule: "@every 3s", concurrencyPolicy: Forbid, jobTemplate: {metadata: {labels: *labels}, spec: {template: *task}}}
      quiet: true
    - GET /apis/batch/v1/~/cronjobs/tick:
      until: {status.active.#: 1}
    - GET /apis/batch/v1/~/jobs:
  disruption-budget-counts-the-owners-replicas:
    - *deployed
    - POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: {name: b}, spec: {maxUnavailable: 0, selector: {matchLabels: *labels}}}
      quiet: true
    - GET /apis/policy/v1/~/poddisruptionbudgets/b:
      until: {status.expectedPods: 1}
  disruption-budget-allows-what-is-spare:
    - POST /api/v1/~/pods: {metadata: {name: p, labels: *labels}, spec: *pod}
      quiet: true
    - *first-pod
    - MERGE /api/v1/~/pods/p/status: {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
      quiet: true
    - POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: {name: b}, spec: {minAvailable: 0, selector: {matchLabels: *labels}}}
      quiet: true
    - GET /apis/policy/v1/~/poddisruptionbudgets/b:
      until: {status.disruptionsAllowed: 1}
