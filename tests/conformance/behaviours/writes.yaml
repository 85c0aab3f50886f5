# Creating, replacing and deleting.
define:
  - &settings {metadata: {name: a}, data: {k: v}}
  - &create {POST /api/v1/~/configmaps: *settings, quiet: true, as: a}
  - &held {POST /api/v1/~/configmaps: {metadata: {name: a, finalizers: [example.test/hold]}}, quiet: true, as: a}
  - &spec {containers: [{name: c, image: example.test/a}], automountServiceAccountToken: false}
  - &template {metadata: {labels: {app: a}}, spec: *spec}
  - &deployment {metadata: {name: a}, spec: {replicas: 2, selector: {matchLabels: {app: a}}, template: *template}}
  - &running {POST /api/v1/~/pods: {metadata: {name: a}, spec: {<<: *spec, nodeName: elsewhere}}, quiet: true}
behaviours:
  create-ignores-system-fields:
    - POST /api/v1/~/configmaps:
        metadata: {name: a, uid: mine, selfLink: /a, generation: 7, creationTimestamp: "2020-01-01T00:00:00Z", deletionTimestamp: "2020-01-01T00:00:00Z", deletionGracePeriodSeconds: 3}
  create-with-resource-version:
    - POST /api/v1/~/configmaps: {metadata: {name: a, resourceVersion: "5"}}
    - POST /api/v1/~/configmaps?dryRun=All: {metadata: {name: a, resourceVersion: "5"}}
    - POST /api/v1/~/configmaps: {metadata: {name: b, resourceVersion: "0"}}
    - POST /api/v1/~/configmaps: {metadata: {name: c, resourceVersion: text}}
  create-in-another-namespace:
    - POST /api/v1/~/configmaps: {metadata: {name: a, namespace: default}}
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles: {metadata: {name: $ns, namespace: default}}
  generated-names:
    - POST /api/v1/~/configmaps: {metadata: {generateName: a-}}
    - POST /api/v1/~/configmaps: {metadata: {generateName: a-, name: b}}
    - POST /api/v1/~/configmaps: {metadata: {}}
  create-while-deleting:
    - *held
    - DELETE /api/v1/~/configmaps/a
    - POST /api/v1/~/configmaps: *settings
  repeated-owners:
    - POST /api/v1/~/configmaps: {metadata: {name: a, ownerReferences: [&owner {apiVersion: v1, kind: Secret, name: s, uid: u}, *owner]}}
  dry-runs:
    - POST /api/v1/~/configmaps?dryRun=All: *settings
    - GET /api/v1/~/configmaps/a
    - *create
    - POST /api/v1/~/configmaps?dryRun=All: *settings
    - PUT /api/v1/~/configmaps/a?dryRun=All: {metadata: {name: a}, data: {k: w}}
    - MERGE /api/v1/~/configmaps/a?dryRun=All: {data: {k: x}}
    - APPLY /api/v1/~/configmaps/b?dryRun=All: {apiVersion: v1, kind: ConfigMap, data: {k: x}}
    - DELETE /api/v1/~/configmaps/a?dryRun=All
    - DELETE /api/v1/~/configmaps/a: {dryRun: [All], propagationPolicy: Foreground}
    - DELETE /api/v1/~/configmaps?dryRun=All
    - GET /api/v1/~/configmaps
  update-names:
    - *create
    - PUT /api/v1/~/configmaps/a: {metadata: {name: b}}
    - PUT /api/v1/~/configmaps/a: {data: {k: v}}
    - PUT /api/v1/~/configmaps/a: {metadata: {name: a, namespace: default}}
    - PUT /api/v1/~/configmaps/b: {metadata: {name: b}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {name: b}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {namespace: default}}
    - MERGE /api/v1/~/configmaps/a: {metadata: null}
  update-uids:
    - *create
    - PUT /api/v1/~/configmaps/a: {metadata: {name: a, uid: other}}
    - PUT /api/v1/~/configmaps/b: {metadata: {name: b, uid: other}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {uid: other}}
    - PUT /api/v1/~/services/b: {metadata: {name: b, uid: other}}
  update-versions:
    - *create
    - PUT /api/v1/~/configmaps/a: {metadata: {name: a, resourceVersion: "1"}}
    - PUT /api/v1/~/configmaps/a: {metadata: {name: a, resourceVersion: text}}
    - PUT /api/v1/~/configmaps/a: {metadata: {name: a, resourceVersion: "0"}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {resourceVersion: "1"}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {resourceVersion: null}, data: {k: x}}
  update-keeps-system-fields:
    - *create
    - PUT /api/v1/~/configmaps/a: {metadata: {name: a, generation: 9, selfLink: /a, creationTimestamp: "2020-01-01T00:00:00Z"}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {deletionGracePeriodSeconds: 5}}
  no-change-makes-no-revision:
    - *create
    - PUT /api/v1/~/configmaps/a: ${a}
    - PUT /api/v1/~/configmaps/a?fieldManager=other: *settings
    - MERGE /api/v1/~/configmaps/a: {}
    - JSONPATCH /api/v1/~/configmaps/a: []
  kinds-that-a-put-creates:
    - PUT /api/v1/~/limitranges/a: &named {metadata: {name: a}}
    - PUT /api/v1/~/serviceaccounts/a: *named
    - PUT /api/v1/~/secrets/a: *named
    - PUT /api/v1/~/endpoints/a: *named
    - PUT /apis/coordination.k8s.io/v1/~/leases/a: {metadata: {name: a, resourceVersion: "5"}}
    - PUT /apis/rbac.authorization.k8s.io/v1/~/roles/a: *named
    - PUT /apis/networking.k8s.io/v1/~/networkpolicies/a: *named
    - PUT /apis/policy/v1/~/poddisruptionbudgets/a: *named
    - PUT /apis/node.k8s.io/v1/runtimeclasses/$ns: {metadata: {name: $ns}, handler: h}
    - PUT /api/v1/nodes/$ns: {metadata: {name: $ns}}
    - PUT /api/v1/~/services/a: {metadata: {name: a}, spec: {type: ExternalName, externalName: example.test}}
    - PUT /api/v1/~/services/b/status: {metadata: {name: b}}
    - MERGE /apis/coordination.k8s.io/v1/~/leases/b: {}
  kinds-that-need-a-version:
    - {POST /apis/coordination.k8s.io/v1/~/leases: *named, quiet: true}
    - PUT /apis/coordination.k8s.io/v1/~/leases/a: *named
    - {POST /apis/policy/v1/~/poddisruptionbudgets: *named, quiet: true}
    - PUT /apis/policy/v1/~/poddisruptionbudgets/a: *named
    - {POST /apis/storage.k8s.io/v1/csidrivers: &wide {metadata: {name: $ns}}, quiet: true}
    - PUT /apis/storage.k8s.io/v1/csidrivers/$ns: *wide
    - {POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: *wide, quiet: true}
    - PUT /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/$ns: *wide
    - {POST /apis/networking.k8s.io/v1/~/networkpolicies: *named, quiet: true}
    - PUT /apis/networking.k8s.io/v1/~/networkpolicies/a: *named
    - {POST /apis/resource.k8s.io/v1/deviceclasses: *wide, quiet: true}
    - PUT /apis/resource.k8s.io/v1/deviceclasses/$ns: *wide
  kinds-whose-deletion-gives-the-object:
    - {POST /api/v1/~/serviceaccounts: *named, quiet: true}
    - DELETE /api/v1/~/serviceaccounts/a
    - {POST /api/v1/~/resourcequotas: *named, quiet: true}
    - DELETE /api/v1/~/resourcequotas/a
    - {POST /api/v1/~/limitranges: *named, quiet: true}
    - DELETE /api/v1/~/limitranges/a
    - {POST /api/v1/~/podtemplates: {metadata: {name: a}, template: *template}, quiet: true}
    - DELETE /api/v1/~/podtemplates/a
    - {POST /api/v1/~/services: {metadata: {name: a}, spec: {clusterIP: None}}, quiet: true}
    - DELETE /api/v1/~/services/a
    - {POST /api/v1/nodes: *wide, quiet: true}
    - DELETE /api/v1/nodes/$ns
    - {POST /apis/storage.k8s.io/v1/storageclasses: {metadata: {name: $ns}, provisioner: example.test/p}, quiet: true}
    - DELETE /apis/storage.k8s.io/v1/storageclasses/$ns
    - {POST /apis/storage.k8s.io/v1/csidrivers: *wide, quiet: true}
    - DELETE /apis/storage.k8s.io/v1/csidrivers/$ns
    - {POST /apis/resource.k8s.io/v1/deviceclasses: *wide, quiet: true}
    - DELETE /apis/resource.k8s.io/v1/deviceclasses/$ns
    - {POST /apis/apps/v1/~/deployments: *deployment, quiet: true}
    - DELETE /apis/apps/v1/~/deployments/a
    - DELETE /apis/apps/v1/~/deployments/a
  delete-preconditions:
    - *create
    - DELETE /api/v1/~/configmaps/a: {preconditions: {uid: other}}
    - DELETE /api/v1/~/configmaps/a: {preconditions: {resourceVersion: "1"}}
    - DELETE /api/v1/namespaces/$ns: {preconditions: {uid: other}}
    - DELETE /api/v1/~/configmaps/a: {preconditions: {uid: "${a.metadata.uid}", resourceVersion: "${a.metadata.resourceVersion}"}}
  delete-options:
    - *create
    - DELETE /api/v1/~/configmaps/a: {propagationPolicy: Sideways}
    - DELETE /api/v1/~/configmaps/a: {propagationPolicy: Orphan, orphanDependents: true}
    - DELETE /api/v1/~/configmaps/a: {gracePeriodSeconds: soon}
    - DELETE /api/v1/~/configmaps/a: '{"broken'
    - DELETE /api/v1/~/configmaps/a: {apiVersion: v1, kind: ConfigMap}
    - DELETE /api/v1/~/configmaps/a?propagationPolicy=Orphan: {apiVersion: meta.k8s.io/v1, kind: DeleteOptions, unknown: 1}
  finalizers-hold-a-deletion:
    - *held
    - {GET /api/v1/~/configmaps?watch=true: , open: changes, events: 1}
    - DELETE /api/v1/~/configmaps/a?gracePeriodSeconds=30
    - DELETE /api/v1/~/configmaps/a: {orphanDependents: false}
    - MERGE /api/v1/~/configmaps/a: {metadata: {deletionTimestamp: null}, data: {k: v}}
    - MERGE /api/v1/~/configmaps/a?dryRun=All: {metadata: {finalizers: null}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {finalizers: null}, data: {k: last}}
    - {READ changes: , events: 3}
    - GET /api/v1/~/configmaps/a
  policies-become-finalizers:
    - {POST /apis/apps/v1/~/deployments: *deployment, quiet: true}
    - DELETE /apis/apps/v1/~/deployments/a?propagationPolicy=Foreground
    - DELETE /apis/apps/v1/~/deployments/a
    - DELETE /apis/apps/v1/~/deployments/a?orphanDependents=true
    - DELETE /apis/apps/v1/~/deployments/a?propagationPolicy=Background
  jobs-orphan-by-default:
    - {POST /apis/batch/v1/~/jobs: {metadata: {name: a}, spec: {template: {spec: {<<: *spec, restartPolicy: Never}}}}, quiet: true}
    - DELETE /apis/batch/v1/~/jobs/a
    - DELETE /apis/batch/v1/~/jobs/a
    - DELETE /apis/batch/v1/~/jobs/a?propagationPolicy=Background
    - DELETE /apis/batch/v1/~/jobs/a
  unscheduled-pods-go-at-once:
    - {POST /api/v1/~/pods: {metadata: {name: a}, spec: *spec}, quiet: true}
    - {GET /api/v1/~/pods?watch=true: , open: changes, events: 1}
    - DELETE /api/v1/~/pods/a
    - {READ changes: , events: 2}
  grace-periods-only-shorten:
    - *running
    - DELETE /api/v1/~/pods/a
    - DELETE /api/v1/~/pods/a?gracePeriodSeconds=60
    - DELETE /api/v1/~/pods/a?gracePeriodSeconds=20
    - MERGE /api/v1/~/pods/a: {metadata: {labels: {a: b}}}
    - DELETE /api/v1/~/pods/a?gracePeriodSeconds=-5
    - DELETE /api/v1/~/pods/a?gracePeriodSeconds=0
    - GET /api/v1/~/pods/a
  namespaces-wait-for-finalize:
    - POST /api/v1/namespaces: {metadata: {name: $ns-x}}
    - DELETE /api/v1/namespaces/$ns-x
    - {DELETE /api/v1/namespaces/$ns-x: , as: going}
    - PUT /api/v1/namespaces/$ns-x/finalize: ${going}
      set: {spec: {finalizers: []}}
    - GET /api/v1/namespaces/$ns-x
  delete-collection:
    - *held
    - {POST /api/v1/~/configmaps: {metadata: {name: b, labels: {x: "1"}}}, quiet: true}
    - {POST /api/v1/~/configmaps: {metadata: {name: c}}, quiet: true}
    - DELETE /api/v1/~/configmaps?labelSelector=x
    - DELETE /api/v1/~/configmaps?labelSelector=x
    - DELETE /api/v1/~/configmaps?fieldSelector=data.k=v
    - DELETE /api/v1/~/configmaps
    - GET /api/v1/~/configmaps
  status-is-apart:
    - {POST /apis/apps/v1/~/deployments: *deployment, set: {status: {replicas: 9}}, as: a}
    - PUT /apis/apps/v1/~/deployments/a/status?fieldManager=reporter: ${a}
      set: {metadata: {labels: {l: v}, annotations: {note: v}}, spec: {replicas: 5}, status: {replicas: 1}}
    - MERGE /apis/apps/v1/~/deployments/a: {status: {replicas: 3}}
    - GET /apis/apps/v1/~/deployments/a/status
    - MERGE /apis/apps/v1/~/deployments/b/status: {}
  scale:
    - {POST /apis/apps/v1/~/deployments: *deployment, quiet: true}
    - {GET /apis/apps/v1/~/deployments/a/scale: , as: scale}
    - PUT /apis/apps/v1/~/deployments/a/scale?fieldManager=scaler: ${scale}
      set: {spec: {replicas: 4}}
    - GET /apis/apps/v1/~/deployments/a
    - PUT /apis/apps/v1/~/deployments/a/scale: ${scale}
    - MERGE /apis/apps/v1/~/deployments/a/scale: {spec: {replicas: 0}}
    - GET /apis/apps/v1/~/deployments/a
    - STRATEGIC /apis/apps/v1/~/deployments/a/scale: {spec: {replicas: -1}}
    - PUT /apis/apps/v1/~/deployments/a/scale: {metadata: {name: a}, spec: {replicas: 1}}
    - {GET /apis/apps/v1/~/deployments/a/scale: , accept: table}
    - PUT /apis/apps/v1/~/deployments/a/scale: {metadata: {name: a, uid: other}}
    - GET /apis/apps/v1/~/deployments/b/scale
    - GET /apis/apps/v1/~/daemonsets/a/scale
  scale-by-apply:
    - {POST /apis/apps/v1/~/statefulsets: *deployment, quiet: true}
    - APPLY /apis/apps/v1/~/statefulsets/a/scale: &three {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: a}, spec: {replicas: 3}}
    - APPLY /apis/apps/v1/~/statefulsets/a/scale?force=true: *three
    - GET /apis/apps/v1/~/statefulsets/a
  scale-a-replication-controller:
    - {POST /api/v1/~/replicationcontrollers: {metadata: {name: a}, spec: {template: *template}}, quiet: true}
    - JSONPATCH /api/v1/~/replicationcontrollers/a/scale: [{op: replace, path: /spec/replicas, value: 3}]
    - DELETE /api/v1/~/replicationcontrollers/a
  binding:
    - {POST /api/v1/~/pods: {metadata: {name: a}, spec: *spec}, quiet: true}
    - POST /api/v1/~/pods/a/binding: {metadata: {name: b}, target: {name: node}}
    - POST /api/v1/~/pods/a/binding: {metadata: {name: a}, target: {kind: Pod}}
    - POST /api/v1/~/pods/b/binding: {metadata: {name: b}, target: {name: node}}
    - POST /api/v1/~/pods/a/binding: {metadata: {name: a, annotations: {by: hand}}, target: {name: node}}
    - GET /api/v1/~/pods/a
    - POST /api/v1/~/bindings: {metadata: {name: a}, target: {name: other}}
  eviction:
    - *running
    - POST /api/v1/~/pods/a/eviction: {metadata: {name: b}}
    - POST /api/v1/~/pods/b/eviction: {metadata: {name: b}}
    - POST /api/v1/~/pods/a/eviction: {apiVersion: policy/v1, kind: Eviction, metadata: {name: a}, deleteOptions: {gracePeriodSeconds: 100}}
    - GET /api/v1/~/pods/a
  eviction-within-a-budget:
    - *running
    - {MERGE /api/v1/~/pods/a/status: {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}, quiet: true}
    - {POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: {name: b}, spec: {minAvailable: 1, selector: {}}}, quiet: true}
    - {MERGE /apis/policy/v1/~/poddisruptionbudgets/b/status: {status: {observedGeneration: 1, currentHealthy: 1, desiredHealthy: 1}}, quiet: true}
    - POST /api/v1/~/pods/a/eviction: *named
    - {MERGE /apis/policy/v1/~/poddisruptionbudgets/b/status: {status: {disruptionsAllowed: 1}}, quiet: true}
    - POST /api/v1/~/pods/a/eviction: *named
    - GET /apis/policy/v1/~/poddisruptionbudgets/b
  ephemeral-containers:
    - *running
    - STRATEGIC /api/v1/~/pods/a/ephemeralcontainers?fieldManager=debugger: {spec: {ephemeralContainers: [{name: d, image: example.test/d}]}}
  resize:
    - {POST /api/v1/~/pods: {metadata: {name: a}, spec: {<<: *spec, containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}, quiet: true}
    - STRATEGIC /api/v1/~/pods/a/resize?fieldManager=sizer: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, resources: {requests: {cpu: 2}}}]}}
  subresources-own-what-they-cannot-change:
    - *running
    - STRATEGIC /api/v1/~/pods/a/resize?fieldManager=sizer: &everything
        {metadata: {annotations: {a: b}}, spec: {activeDeadlineSeconds: 5}, status: {message: m}}
    - STRATEGIC /api/v1/~/pods/a/ephemeralcontainers?fieldManager=debugger: *everything
    - STRATEGIC /api/v1/~/pods/a/status?fieldManager=reporter: *everything
    - {POST /api/v1/namespaces: {metadata: {name: $ns-x}}, quiet: true}
    - PUT /api/v1/namespaces/$ns-x/finalize?fieldManager=finisher: {metadata: {name: $ns-x}, spec: {finalizers: [example.test/a]}, status: {conditions: [{type: A}]}}
    - {POST /api/v1/nodes: {metadata: {name: $ns}}, quiet: true}
    - MERGE /api/v1/nodes/$ns/status?fieldManager=reporter: {metadata: {labels: {a: b}}, spec: {unschedulable: true}, status: {phase: Running}}
    - {POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: {name: a}, spec: {defaultBackend: {service: {name: s, port: {number: 1}}}}}, quiet: true}
    - MERGE /apis/networking.k8s.io/v1/~/ingresses/a/status?fieldManager=reporter: {metadata: {labels: {a: b}}, status: {loadBalancer: {ingress: [{hostname: example.test}]}}}
  events-in-both-groups:
    - POST /api/v1/~/events: {metadata: {name: a}, involvedObject: {kind: Pod, name: p, namespace: $ns}, message: m, count: 2, source: {component: c}, type: Normal}
    - GET /apis/events.k8s.io/v1/~/events/a
    - POST /apis/events.k8s.io/v1/~/events:
        {metadata: {name: b}, eventTime: "2020-01-01T00:00:00.000000Z", regarding: {namespace: $ns}, note: text, type: Normal, reason: R, action: A, reportingController: example.test/c, reportingInstance: i}
    - GET /api/v1/~/events/b
    - GET /apis/events.k8s.io/v1/~/events?fieldSelector=regarding.name=p
    - GET /apis/events.k8s.io/v1/~/events/c
    - DELETE /apis/events.k8s.io/v1/~/events/a?propagationPolicy=Foreground
  autoscalers-from-the-first-version:
    - POST /apis/autoscaling/v1/~/horizontalpodautoscalers:
        {metadata: {name: a}, spec: {scaleTargetRef: &target {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 3, targetCPUUtilizationPercentage: 50}}
    - GET /apis/autoscaling/v2/~/horizontalpodautoscalers/a
    - POST /apis/autoscaling/v1/~/horizontalpodautoscalers: {metadata: {name: b}, spec: {scaleTargetRef: *target, maxReplicas: 3}}
    - GET /apis/autoscaling/v2/~/horizontalpodautoscalers/b
  autoscalers-from-the-second-version:
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers:
        metadata: {name: a}
        spec:
          scaleTargetRef: *target
          maxReplicas: 3
          behavior: {scaleDown: {stabilizationWindowSeconds: 10}}
          metrics:
            - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
            - {type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: 2}}}
            - {type: Object, object: {describedObject: *target, metric: {name: m}, target: {type: Value, value: 2}}}
            - {type: External, external: {metric: {name: m, selector: {matchLabels: {a: b}}}, target: {type: Value, value: 2}}}
            - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
      quiet: true
    - GET /apis/autoscaling/v1/~/horizontalpodautoscalers/a
    - MERGE /apis/autoscaling/v1/~/horizontalpodautoscalers/a: {spec: {maxReplicas: 4}}
    - GET /apis/autoscaling/v2/~/horizontalpodautoscalers/a
