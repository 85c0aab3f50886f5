define:
  - &c {name: c, image: "example.test/app:1"}
  - &meta {name: w}
  - &template {metadata: {labels: {a: b}}, spec: {containers: [*c]}}
  - &spec {selector: {matchLabels: {a: b}}, template: *template}
  - &plain {metadata: *meta, spec: *spec}
  - &once {spec: {restartPolicy: Never, containers: [*c]}}
  - &job {metadata: *meta, spec: {template: *once}}
  - &cron {schedule: "* * * * *", jobTemplate: {spec: {template: *once}}}
  - &reselect {spec: {selector: {matchLabels: {a: c}}, template: {metadata: {labels: {a: c}}}}}
  - &wrong {metadata: *meta, spec: {replicas: -1, minReadySeconds: -1, revisionHistoryLimit: -1, selector: {matchLabels: {a: c}}, template: {metadata: {labels: {a: b}}, spec: {containers: [*c], restartPolicy: Never, activeDeadlineSeconds: 1}}}}
  - &unreadable {metadata: *meta, spec: {selector: {matchExpressions: [{key: a, operator: Is}]}, template: *template}}
  - &everything {metadata: *meta, spec: {selector: {}, template: *template}}
  - &target {apiVersion: apps/v1, kind: Deployment, name: w}
behaviours:
  deployment-defaults-and-table:
    - POST /apis/apps/v1/~/deployments: {<<: *plain, status: {replicas: 3}}
    - GET /apis/apps/v1/~/deployments:
      accept: table
  deployment-empty:
    - POST /apis/apps/v1/~/deployments: {metadata: *meta}
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {template: *template}}
  deployment-selectors:
    - POST /apis/apps/v1/~/deployments: *wrong
    - POST /apis/apps/v1/~/deployments: *unreadable
    - POST /apis/apps/v1/~/deployments: *everything
  deployment-strategies:
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {<<: *spec, strategy: {type: Recreate, rollingUpdate: {}}}}
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {<<: *spec, strategy: {type: Canary}, minReadySeconds: 600}}
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {<<: *spec, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}}}
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {<<: *spec, strategy: {rollingUpdate: {maxSurge: "1", maxUnavailable: 101%}}}}
    - POST /apis/apps/v1/~/deployments: {metadata: *meta, spec: {<<: *spec, strategy: {rollingUpdate: {maxSurge: -1}}}}
  deployment-generation:
    - POST /apis/apps/v1/~/deployments: *plain
      quiet: true
    - MERGE /apis/apps/v1/~/deployments/w: {metadata: {labels: {a: b}}, status: {replicas: 1}}
    - MERGE /apis/apps/v1/~/deployments/w: {metadata: {annotations: {a: b}}}
    - MERGE /apis/apps/v1/~/deployments/w/status: {metadata: {labels: {c: d}, annotations: {c: d}}, spec: {replicas: 9}, status: {replicas: 1}}
  deployment-updates:
    - POST /apis/apps/v1/~/deployments: *plain
      quiet: true
    - MERGE /apis/apps/v1/~/deployments/w: *reselect
    - MERGE /apis/apps/v1/~/deployments/w: {metadata: {labels: {a: "b c"}, finalizers: [plain]}, spec: {replicas: -1}}
    - MERGE /apis/apps/v1/~/deployments/w: {spec: {strategy: {type: Recreate}}}
    - MERGE /apis/apps/v1/~/deployments/w/status: {status: {replicas: -1, readyReplicas: 1, availableReplicas: 2}}
  dotted-names-warn:
    - POST /apis/apps/v1/~/deployments: {metadata: {name: a.b}, spec: *spec}
      quiet: true
    - POST /apis/apps/v1/~/replicasets: {metadata: {name: a.b}, spec: *spec}
      quiet: true
    - POST /apis/apps/v1/~/daemonsets: {metadata: {name: a.b}, spec: *spec}
      quiet: true
    - POST /apis/batch/v1/~/jobs: {metadata: {name: a.b}, spec: {template: *once}}
      quiet: true
    - POST /apis/batch/v1/~/cronjobs: {metadata: {name: a.b}, spec: *cron}
      quiet: true
    - POST /apis/apps/v1/~/statefulsets: {metadata: {name: a.b}, spec: *spec}
  replica-set-defaults-and-table:
    - POST /apis/apps/v1/~/replicasets: *plain
    - GET /apis/apps/v1/~/replicasets:
      accept: table
    - GET /apis/apps/v1/~/replicasets?fieldSelector=status.replicas=0
    - MERGE /apis/apps/v1/~/replicasets/w: *reselect
    - MERGE /apis/apps/v1/~/replicasets/w/status: {status: {fullyLabeledReplicas: 1, availableReplicas: 1}}
  replica-set-selectors:
    - POST /apis/apps/v1/~/replicasets: {metadata: *meta}
    - POST /apis/apps/v1/~/replicasets: *wrong
    - POST /apis/apps/v1/~/replicasets: *unreadable
    - POST /apis/apps/v1/~/replicasets: *everything
  daemon-set-defaults-and-table:
    - POST /apis/apps/v1/~/daemonsets: *plain
    - GET /apis/apps/v1/~/daemonsets:
      accept: table
    - MERGE /apis/apps/v1/~/daemonsets/w: {spec: {template: {spec: {hostname: h}}}}
    - MERGE /apis/apps/v1/~/daemonsets/w: *reselect
  daemon-set-selectors:
    - POST /apis/apps/v1/~/daemonsets: {metadata: *meta}
    - POST /apis/apps/v1/~/daemonsets: *wrong
    - POST /apis/apps/v1/~/daemonsets: *unreadable
    - POST /apis/apps/v1/~/daemonsets: *everything
  daemon-set-strategies:
    - POST /apis/apps/v1/~/daemonsets: {metadata: *meta, spec: {<<: *spec, updateStrategy: {type: x}}}
    - POST /apis/apps/v1/~/daemonsets: {metadata: *meta, spec: {<<: *spec, updateStrategy: {rollingUpdate: {maxSurge: 1}}}}
    - POST /apis/apps/v1/~/daemonsets: {metadata: *meta, spec: {<<: *spec, updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}}
  stateful-set-defaults-and-table:
    - POST /apis/apps/v1/~/statefulsets:
        metadata: *meta
        spec: {<<: *spec, volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}
    - GET /apis/apps/v1/~/statefulsets:
      accept: table
  stateful-set-selectors:
    - POST /apis/apps/v1/~/statefulsets: {metadata: *meta}
    - POST /apis/apps/v1/~/statefulsets: *wrong
    - POST /apis/apps/v1/~/statefulsets: *unreadable
    - POST /apis/apps/v1/~/statefulsets: *everything
  stateful-set-settings:
    - POST /apis/apps/v1/~/statefulsets:
        metadata: *meta
        spec: {<<: *spec, serviceName: A, podManagementPolicy: x, updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}, ordinals: {start: -1}, persistentVolumeClaimRetentionPolicy: {whenScaled: x}, volumeClaimTemplates: [{metadata: {name: d}}]}
    - POST /apis/apps/v1/~/statefulsets: {metadata: *meta, spec: {<<: *spec, updateStrategy: {type: x}}}
    - POST /apis/apps/v1/~/statefulsets: {metadata: *meta, spec: {<<: *spec, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: C, volumeMounts: [{name: v, mountPath: /v}]}]}}}}
  stateful-set-updates:
    - POST /apis/apps/v1/~/statefulsets: {metadata: *meta, spec: {<<: *spec, updateStrategy: {type: RollingUpdate}}}
    - MERGE /apis/apps/v1/~/statefulsets/w: {spec: {serviceName: other}}
    - MERGE /apis/apps/v1/~/statefulsets/w: {spec: {replicas: 2, revisionHistoryLimit: 1}}
    - MERGE /apis/apps/v1/~/statefulsets/w/status: {status: {availableReplicas: 1, currentReplicas: -1}}
  replication-controller:
    - POST /api/v1/~/replicationcontrollers: {metadata: *meta}
    - POST /api/v1/~/replicationcontrollers: {metadata: *meta, spec: {replicas: -1, selector: {a: c}, template: *template}}
    - POST /api/v1/~/replicationcontrollers: {metadata: *meta, spec: {template: *template}}
    - GET /api/v1/~/replicationcontrollers:
      accept: table
  controller-revision:
    - POST /apis/apps/v1/~/controllerrevisions: {metadata: *meta, revision: -1}
    - POST /apis/apps/v1/~/controllerrevisions: {metadata: *meta, revision: 1, data: {a: b}}
    - MERGE /apis/apps/v1/~/controllerrevisions/w: {data: {a: c}}
    - GET /apis/apps/v1/~/controllerrevisions:
      accept: table
  job-defaults-and-table:
    - POST /apis/batch/v1/~/jobs: *job
    - POST /apis/batch/v1/~/jobs: {metadata: {name: x}, spec: {parallelism: 3, template: {<<: *once, metadata: {labels: {a: b}}}}}
    - POST /apis/batch/v1/~/jobs: {metadata: {name: z, labels: {a: b}}, spec: {template: {<<: *once, metadata: {labels: {a: b}}}}}
    - GET /apis/batch/v1/~/jobs:
      accept: table
  job-restart-policy:
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *template}}
    - POST /apis/batch/v1/~/jobs: {metadata: *meta}
  job-numbers:
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once, parallelism: -1, completions: -1, backoffLimit: -1, activeDeadlineSeconds: -1, ttlSecondsAfterFinished: -1, maxFailedIndexes: 1, managedBy: me, podReplacementPolicy: x}}
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once, completionMode: x}}
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once, completionMode: Indexed, parallelism: 200000}}
  job-long-name:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}, spec: {template: *once}}
      unordered: [details.causes]
  job-selectors:
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once, selector: {matchLabels: {a: b}}}}
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once, manualSelector: true}}
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: {<<: *once, metadata: {labels: {job-name: other}}}}}
  job-failure-policy:
    - POST /apis/batch/v1/~/jobs:
        metadata: *meta
        spec:
          template: {spec: {restartPolicy: OnFailure, containers: [*c]}}
          podFailurePolicy: {rules: [{}, {action: FailIndex, onExitCodes: {operator: In, containerName: z, values: [2, 0, 0]}, onPodConditions: [{type: a, status: x}]}, {action: x, onExitCodes: {}}]}
  job-success-policy:
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once, successPolicy: {rules: [{succeededCount: 1}]}}}
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once, completionMode: Indexed, completions: 3, successPolicy: {rules: [{}, {succeededIndexes: "2,1"}, {succeededIndexes: "0-1", succeededCount: 4}]}}}
  job-is-immutable:
    - POST /apis/batch/v1/~/jobs: *job
      quiet: true
    - STRATEGIC /apis/batch/v1/~/jobs/w: {spec: {template: {spec: {containers: [{name: c, image: other, env: [{name: a, value: "<b>"}], resources: {limits: {cpu: 1}}, livenessProbe: {httpGet: {port: 80}}}], volumes: [{name: v, secret: {secretName: s}}]}}}}
    - MERGE /apis/batch/v1/~/jobs/w: {spec: {completions: 2, completionMode: Indexed, managedBy: example.test/a}}
    - MERGE /apis/batch/v1/~/jobs/w: {spec: {completions: 2, parallelism: -1}}
    - MERGE /apis/batch/v1/~/jobs/w: {spec: {parallelism: 2}}
  job-replaced-without-its-selector:
    - POST /apis/batch/v1/~/jobs: *job
      quiet: true
    - PUT /apis/batch/v1/~/jobs/w: *job
  suspended-job-may-be-placed:
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {suspend: true, template: *once}}
      quiet: true
    - MERGE /apis/batch/v1/~/jobs/w: {spec: {template: {spec: {nodeSelector: {a: b}}}}}
  job-status:
    - POST /apis/batch/v1/~/jobs: *job
      quiet: true
    - MERGE /apis/batch/v1/~/jobs/w/status: {status: {active: 1, conditions: [{type: Complete, status: "True"}]}}
    - MERGE /apis/batch/v1/~/jobs/w/status: {status: {conditions: [{type: Failed, status: "True"}], completionTime: "2020-01-01T00:00:00Z"}}
    - MERGE /apis/batch/v1/~/jobs/w/status: {status: {succeeded: 1, startTime: "2020-01-01T00:00:00Z"}}
    - MERGE /apis/batch/v1/~/jobs/w/status: {status: {succeeded: 0, ready: 1, startTime: null}}
  cron-job-defaults-and-table:
    - POST /apis/batch/v1/~/cronjobs: {metadata: *meta, spec: {<<: *cron, timeZone: Europe/Paris}}
    - GET /apis/batch/v1/~/cronjobs:
      accept: table
  cron-job-schedules:
    - POST /apis/batch/v1/~/cronjobs: {metadata: *meta}
    - POST /apis/batch/v1/~/cronjobs: {metadata: *meta, spec: {<<: *cron, schedule: "* *", timeZone: Mars/Base}}
    - POST /apis/batch/v1/~/cronjobs: {metadata: *meta, spec: {<<: *cron, schedule: "61 * * * *", timeZone: Local}}
    - POST /apis/batch/v1/~/cronjobs: {metadata: *meta, spec: {<<: *cron, schedule: "x * * * *", timeZone: ""}}
    - POST /apis/batch/v1/~/cronjobs: {metadata: *meta, spec: {<<: *cron, schedule: "TZ=UTC * * * * *"}}
  cron-job-settings:
    - POST /apis/batch/v1/~/cronjobs:
        metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
        spec: {<<: *cron, concurrencyPolicy: x, startingDeadlineSeconds: -1, failedJobsHistoryLimit: -1, jobTemplate: {spec: {template: *once, selector: {}, manualSelector: true}}}
  disruption-budget:
    - POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: *meta, spec: {minAvailable: -1, maxUnavailable: 200%, unhealthyPodEvictionPolicy: x}}
    - POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: *meta, spec: {minAvailable: 50%, selector: {}}}
    - GET /apis/policy/v1/~/poddisruptionbudgets:
      accept: table
    - MERGE /apis/policy/v1/~/poddisruptionbudgets/w/status: {status: {expectedPods: -1, conditions: [{type: a, status: x, reason: "a b"}, {type: a}]}}
  autoscaler-defaults-and-table:
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers: {metadata: *meta, spec: {scaleTargetRef: *target, maxReplicas: 3, behavior: {}}}
    - POST /apis/autoscaling/v1/~/horizontalpodautoscalers: {metadata: {name: x}, spec: {scaleTargetRef: *target, maxReplicas: 3}}
    - MERGE /apis/autoscaling/v2/~/horizontalpodautoscalers/w: {spec: {metrics: [{type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: 1k}}}, {type: External, external: {metric: {name: m}, target: {type: Value, value: 1}}}, {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 1}}}]}}
    - GET /apis/autoscaling/v2/~/horizontalpodautoscalers:
      accept: table
  autoscaler-bounds:
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers: {metadata: *meta}
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers: {metadata: *meta, spec: {scaleTargetRef: {kind: Deployment, name: w}, minReplicas: 0, maxReplicas: 1, behavior: {scaleUp: {stabilizationWindowSeconds: 4000, selectPolicy: x, policies: [{}]}}}}
  autoscaler-metrics:
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers:
        metadata: *meta
        spec: {scaleTargetRef: *target, maxReplicas: 1, metrics: [{}, {type: Resource}, {type: Resource, resource: {}}, {type: Pods, pods: {target: {type: Value, value: 0}}}, {type: Object, object: {}}, {type: External, external: {}}, {type: ContainerResource, containerResource: {name: cpu, target: {type: Utilization, averageUtilization: 0, averageValue: 1}}}]}
