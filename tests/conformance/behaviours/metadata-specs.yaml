# Each kind in turn: its generation, how often it checks its metadata, and what a status update may change.
define:
  - &c {name: c, image: "example.test/app:1"}
  - &template {metadata: {labels: {a: b}}, spec: {containers: [*c]}}
  - &spec {selector: {matchLabels: {a: b}}, template: *template}
  - &once {spec: {restartPolicy: Never, containers: [*c]}}
  - &meta {name: $ns, generation: 7}
  - &bad {metadata: {labels: {a: "-"}, finalizers: [plain]}}
  - &marks {metadata: {labels: {c: d}, annotations: {c: d}}}
behaviours:
  pod:
    - POST /api/v1/~/pods: {metadata: {name: A_}, spec: {containers: [*c]}}
    - POST /api/v1/~/pods: {metadata: *meta, spec: {containers: [*c]}}
    - MERGE /api/v1/~/pods/$ns: *bad
    - MERGE /api/v1/~/pods/$ns/status: *bad
    - MERGE /api/v1/~/pods/$ns/status: *marks
    - GET /api/v1/~/pods/$ns:
      accept: table
  pod-template:
    - POST /api/v1/~/podtemplates: {metadata: {name: A_}, template: *template}
    - POST /api/v1/~/podtemplates: {metadata: *meta, template: *template}
    - MERGE /api/v1/~/podtemplates/$ns: *bad
    - GET /api/v1/~/podtemplates/$ns:
      accept: table
  replication-controller:
    - POST /api/v1/~/replicationcontrollers: {metadata: {name: A_}, spec: {template: *template}}
    - POST /api/v1/~/replicationcontrollers: {metadata: *meta, spec: {template: *template}}
    - MERGE /api/v1/~/replicationcontrollers/$ns: *bad
    - MERGE /api/v1/~/replicationcontrollers/$ns/status: *bad
    - MERGE /api/v1/~/replicationcontrollers/$ns/status: *marks
    - GET /api/v1/~/replicationcontrollers/$ns:
      accept: table
  replica-set:
    - POST /apis/apps/v1/~/replicasets: {metadata: {name: A_}, spec: *spec}
    - POST /apis/apps/v1/~/replicasets: {metadata: *meta, spec: *spec}
    - MERGE /apis/apps/v1/~/replicasets/$ns: *bad
    - MERGE /apis/apps/v1/~/replicasets/$ns/status: *bad
    - MERGE /apis/apps/v1/~/replicasets/$ns/status: *marks
    - GET /apis/apps/v1/~/replicasets/$ns:
      accept: table
  daemon-set:
    - POST /apis/apps/v1/~/daemonsets: {metadata: {name: A_}, spec: *spec}
    - POST /apis/apps/v1/~/daemonsets: {metadata: *meta, spec: *spec}
    - MERGE /apis/apps/v1/~/daemonsets/$ns: *bad
    - MERGE /apis/apps/v1/~/daemonsets/$ns/status: *bad
    - MERGE /apis/apps/v1/~/daemonsets/$ns/status: *marks
    - GET /apis/apps/v1/~/daemonsets/$ns:
      accept: table
  stateful-set:
    - POST /apis/apps/v1/~/statefulsets: {metadata: {name: A_}, spec: *spec}
    - POST /apis/apps/v1/~/statefulsets: {metadata: *meta, spec: *spec}
    - MERGE /apis/apps/v1/~/statefulsets/$ns: *bad
    - MERGE /apis/apps/v1/~/statefulsets/$ns/status: *bad
    - MERGE /apis/apps/v1/~/statefulsets/$ns/status: *marks
    - GET /apis/apps/v1/~/statefulsets/$ns:
      accept: table
  controller-revision:
    - POST /apis/apps/v1/~/controllerrevisions: {metadata: {name: A_}, data: {}}
    - POST /apis/apps/v1/~/controllerrevisions: {metadata: *meta, data: {}}
    - MERGE /apis/apps/v1/~/controllerrevisions/$ns: *bad
    - GET /apis/apps/v1/~/controllerrevisions/$ns:
      accept: table
  job:
    - POST /apis/batch/v1/~/jobs: {metadata: {name: A_}, spec: {template: *once}}
    - POST /apis/batch/v1/~/jobs: {metadata: *meta, spec: {template: *once}}
    - MERGE /apis/batch/v1/~/jobs/$ns: *bad
    - MERGE /apis/batch/v1/~/jobs/$ns/status: *bad
    - MERGE /apis/batch/v1/~/jobs/$ns/status: *marks
    - GET /apis/batch/v1/~/jobs/$ns:
      accept: table
  cron-job:
    - POST /apis/batch/v1/~/cronjobs: {metadata: {name: A_}, spec: {schedule: "@daily", jobTemplate: {spec: {template: *once}}}}
    - POST /apis/batch/v1/~/cronjobs: {metadata: *meta, spec: {schedule: "@daily", jobTemplate: {spec: {template: *once}}}}
    - MERGE /apis/batch/v1/~/cronjobs/$ns: *bad
    - MERGE /apis/batch/v1/~/cronjobs/$ns/status: *bad
    - MERGE /apis/batch/v1/~/cronjobs/$ns/status: *marks
    - GET /apis/batch/v1/~/cronjobs/$ns:
      accept: table
  disruption-budget:
    - POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: {name: A_}, spec: {}}
    - POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: *meta, spec: {}}
    - MERGE /apis/policy/v1/~/poddisruptionbudgets/$ns: *bad
    - MERGE /apis/policy/v1/~/poddisruptionbudgets/$ns/status: *bad
    - MERGE /apis/policy/v1/~/poddisruptionbudgets/$ns/status: *marks
    - GET /apis/policy/v1/~/poddisruptionbudgets/$ns:
      accept: table
  autoscaler:
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers: {metadata: {name: A_}, spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: K, name: a}}}
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers: {metadata: *meta, spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: K, name: a}}}
    - MERGE /apis/autoscaling/v2/~/horizontalpodautoscalers/$ns: *bad
    - MERGE /apis/autoscaling/v2/~/horizontalpodautoscalers/$ns/status: *bad
    - MERGE /apis/autoscaling/v2/~/horizontalpodautoscalers/$ns/status: *marks
    - GET /apis/autoscaling/v2/~/horizontalpodautoscalers/$ns:
      accept: table
  service:
    - POST /api/v1/~/services: {metadata: {name: A_}, spec: {clusterIP: None}}
    - POST /api/v1/~/services: {metadata: *meta, spec: {clusterIP: None}}
    - MERGE /api/v1/~/services/$ns: *bad
    - MERGE /api/v1/~/services/$ns/status: *bad
    - MERGE /api/v1/~/services/$ns/status: *marks
    - GET /api/v1/~/services/$ns:
      accept: table
  endpoints:
    - POST /api/v1/~/endpoints: {metadata: {name: A_}}
    - POST /api/v1/~/endpoints: {metadata: *meta}
    - MERGE /api/v1/~/endpoints/$ns: *bad
    - GET /api/v1/~/endpoints/$ns:
      accept: table
  endpoint-slice:
    - POST /apis/discovery.k8s.io/v1/~/endpointslices: {metadata: {name: A_}, addressType: IPv4}
    - POST /apis/discovery.k8s.io/v1/~/endpointslices: {metadata: *meta, addressType: IPv4}
    - MERGE /apis/discovery.k8s.io/v1/~/endpointslices/$ns: *bad
    - GET /apis/discovery.k8s.io/v1/~/endpointslices/$ns:
      accept: table
  ingress:
    - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: {name: A_}, spec: {rules: [{host: a}]}}
    - POST /apis/networking.k8s.io/v1/~/ingresses: {metadata: *meta, spec: {rules: [{host: a}]}}
    - MERGE /apis/networking.k8s.io/v1/~/ingresses/$ns: *bad
    - MERGE /apis/networking.k8s.io/v1/~/ingresses/$ns/status: *bad
    - MERGE /apis/networking.k8s.io/v1/~/ingresses/$ns/status: *marks
    - GET /apis/networking.k8s.io/v1/~/ingresses/$ns:
      accept: table
  ingress-class:
    - POST /apis/networking.k8s.io/v1/ingressclasses: {metadata: {name: A_}, spec: {controller: example.test/a}}
    - POST /apis/networking.k8s.io/v1/ingressclasses: {metadata: *meta, spec: {controller: example.test/a}}
    - MERGE /apis/networking.k8s.io/v1/ingressclasses/$ns: *bad
    - GET /apis/networking.k8s.io/v1/ingressclasses/$ns:
      accept: table
  network-policy:
    - POST /apis/networking.k8s.io/v1/~/networkpolicies: {metadata: {name: A_}}
    - POST /apis/networking.k8s.io/v1/~/networkpolicies: {metadata: *meta}
    - MERGE /apis/networking.k8s.io/v1/~/networkpolicies/$ns: *bad
    - GET /apis/networking.k8s.io/v1/~/networkpolicies/$ns:
      accept: table
  config-map:
    - POST /api/v1/~/configmaps: {metadata: {name: A_}}
    - POST /api/v1/~/configmaps: {metadata: *meta}
    - MERGE /api/v1/~/configmaps/$ns: *bad
    - GET /api/v1/~/configmaps/$ns:
      accept: table
  secret:
    - POST /api/v1/~/secrets: {metadata: {name: A_}}
    - POST /api/v1/~/secrets: {metadata: *meta}
    - MERGE /api/v1/~/secrets/$ns: *bad
    - GET /api/v1/~/secrets/$ns:
      accept: table
  claim:
    - POST /api/v1/~/persistentvolumeclaims: {metadata: {name: A_}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}
    - POST /api/v1/~/persistentvolumeclaims: {metadata: *meta, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}
    - MERGE /api/v1/~/persistentvolumeclaims/$ns: *bad
    - MERGE /api/v1/~/persistentvolumeclaims/$ns/status: *bad
    - MERGE /api/v1/~/persistentvolumeclaims/$ns/status: *marks
    - GET /api/v1/~/persistentvolumeclaims/$ns:
      accept: table
  volume:
    - POST /api/v1/persistentvolumes: {metadata: {name: A_}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, hostPath: {path: /a}}}
    - POST /api/v1/persistentvolumes: {metadata: *meta, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, hostPath: {path: /a}}}
    - MERGE /api/v1/persistentvolumes/$ns: *bad
    - MERGE /api/v1/persistentvolumes/$ns/status: *bad
    - MERGE /api/v1/persistentvolumes/$ns/status: *marks
    - GET /api/v1/persistentvolumes/$ns:
      accept: table
  storage-class:
    - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: {name: A_}, provisioner: a}
    - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: *meta, provisioner: a}
    - MERGE /apis/storage.k8s.io/v1/storageclasses/$ns: *bad
    - GET /apis/storage.k8s.io/v1/storageclasses/$ns:
      accept: table
  attributes-class:
    - POST /apis/storage.k8s.io/v1/volumeattributesclasses: {metadata: {name: A_}, driverName: a, parameters: {a: b}}
    - POST /apis/storage.k8s.io/v1/volumeattributesclasses: {metadata: *meta, driverName: a, parameters: {a: b}}
    - MERGE /apis/storage.k8s.io/v1/volumeattributesclasses/$ns: *bad
    - GET /apis/storage.k8s.io/v1/volumeattributesclasses/$ns:
      accept: table
  storage-driver:
    - POST /apis/storage.k8s.io/v1/csidrivers: {metadata: {name: A_}, spec: {}}
    - POST /apis/storage.k8s.io/v1/csidrivers: {metadata: *meta, spec: {}}
    - MERGE /apis/storage.k8s.io/v1/csidrivers/$ns: *bad
    - GET /apis/storage.k8s.io/v1/csidrivers/$ns:
      accept: table
  node-drivers:
    - POST /apis/storage.k8s.io/v1/csinodes: {metadata: {name: A_}, spec: {drivers: []}}
    - POST /apis/storage.k8s.io/v1/csinodes: {metadata: *meta, spec: {drivers: []}}
    - MERGE /apis/storage.k8s.io/v1/csinodes/$ns: *bad
    - GET /apis/storage.k8s.io/v1/csinodes/$ns:
      accept: table
  storage-capacity:
    - POST /apis/storage.k8s.io/v1/~/csistoragecapacities: {metadata: {name: A_}, storageClassName: a}
    - POST /apis/storage.k8s.io/v1/~/csistoragecapacities: {metadata: *meta, storageClassName: a}
    - MERGE /apis/storage.k8s.io/v1/~/csistoragecapacities/$ns: *bad
    - GET /apis/storage.k8s.io/v1/~/csistoragecapacities/$ns:
      accept: table
  attachment:
    - POST /apis/storage.k8s.io/v1/volumeattachments: {metadata: {name: A_}, spec: {attacher: a, nodeName: b, source: {persistentVolumeName: c}}}
    - POST /apis/storage.k8s.io/v1/volumeattachments: {metadata: *meta, spec: {attacher: a, nodeName: b, source: {persistentVolumeName: c}}}
    - MERGE /apis/storage.k8s.io/v1/volumeattachments/$ns: *bad
    - MERGE /apis/storage.k8s.io/v1/volumeattachments/$ns/status: *bad
    - MERGE /apis/storage.k8s.io/v1/volumeattachments/$ns/status: *marks
    - GET /apis/storage.k8s.io/v1/volumeattachments/$ns:
      accept: table
  cluster-role:
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles: {metadata: {name: A_}}
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles: {metadata: *meta}
    - MERGE /apis/rbac.authorization.k8s.io/v1/clusterroles/$ns: *bad
    - GET /apis/rbac.authorization.k8s.io/v1/clusterroles/$ns:
      accept: table
  role-binding:
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: {metadata: {name: A_}, roleRef: {kind: Role, name: a}}
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: {metadata: *meta, roleRef: {kind: Role, name: a}}
    - MERGE /apis/rbac.authorization.k8s.io/v1/~/rolebindings/$ns: *bad
    - GET /apis/rbac.authorization.k8s.io/v1/~/rolebindings/$ns:
      accept: table
  cluster-role-binding:
    - POST /apis/rbac.authorization.k8s.io/v1/clusterrolebindings: {metadata: {name: A_}, roleRef: {kind: ClusterRole, name: a}}
    - POST /apis/rbac.authorization.k8s.io/v1/clusterrolebindings: {metadata: *meta, roleRef: {kind: ClusterRole, name: a}}
    - MERGE /apis/rbac.authorization.k8s.io/v1/clusterrolebindings/$ns: *bad
    - GET /apis/rbac.authorization.k8s.io/v1/clusterrolebindings/$ns:
      accept: table
  webhooks:
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: {name: A_}}
    - POST /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations: {metadata: *meta}
    - MERGE /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/$ns: *bad
    - GET /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/$ns:
      accept: table
  policy-binding:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: {metadata: {name: A_}, spec: {policyName: $ns, validationActions: [Warn]}}
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings: {metadata: *meta, spec: {policyName: $ns, validationActions: [Warn]}}
    - MERGE /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/$ns: *bad
    - GET /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/$ns:
      accept: table
  quota:
    - POST /api/v1/~/resourcequotas: {metadata: {name: A_}}
    - POST /api/v1/~/resourcequotas: {metadata: *meta}
    - MERGE /api/v1/~/resourcequotas/$ns: *bad
    - MERGE /api/v1/~/resourcequotas/$ns/status: *bad
    - MERGE /api/v1/~/resourcequotas/$ns/status: *marks
    - GET /api/v1/~/resourcequotas/$ns:
      accept: table
  limit-range:
    - POST /api/v1/~/limitranges: {metadata: {name: A_}}
    - POST /api/v1/~/limitranges: {metadata: *meta}
    - MERGE /api/v1/~/limitranges/$ns: *bad
    - GET /api/v1/~/limitranges/$ns:
      accept: table
  node:
    - POST /api/v1/nodes: {metadata: {name: A_}}
    - POST /api/v1/nodes: {metadata: *meta}
    - MERGE /api/v1/nodes/$ns: *bad
    - MERGE /api/v1/nodes/$ns/status: *bad
    - MERGE /api/v1/nodes/$ns/status: *marks
    - GET /api/v1/nodes/$ns:
      accept: table
  lease:
    - POST /apis/coordination.k8s.io/v1/~/leases: {metadata: {name: A_}}
    - POST /apis/coordination.k8s.io/v1/~/leases: {metadata: *meta}
    - MERGE /apis/coordination.k8s.io/v1/~/leases/$ns: *bad
    - GET /apis/coordination.k8s.io/v1/~/leases/$ns:
      accept: table
  priority-class:
    - POST /apis/scheduling.k8s.io/v1/priorityclasses: {metadata: {name: A_}, value: 1}
    - POST /apis/scheduling.k8s.io/v1/priorityclasses: {metadata: *meta, value: 1}
    - MERGE /apis/scheduling.k8s.io/v1/priorityclasses/$ns: *bad
    - GET /apis/scheduling.k8s.io/v1/priorityclasses/$ns:
      accept: table
  runtime-class:
    - POST /apis/node.k8s.io/v1/runtimeclasses: {metadata: {name: A_}, handler: a}
    - POST /apis/node.k8s.io/v1/runtimeclasses: {metadata: *meta, handler: a}
    - MERGE /apis/node.k8s.io/v1/runtimeclasses/$ns: *bad
    - GET /apis/node.k8s.io/v1/runtimeclasses/$ns:
      accept: table
  event:
    - POST /api/v1/~/events: {metadata: {name: A_}, involvedObject: {namespace: $ns}}
    - POST /api/v1/~/events: {metadata: *meta, involvedObject: {namespace: $ns}}
    - MERGE /api/v1/~/events/$ns: *bad
    - GET /api/v1/~/events/$ns:
      accept: table
  device-class:
    - POST /apis/resource.k8s.io/v1/deviceclasses: {metadata: {name: A_}, spec: {}}
    - POST /apis/resource.k8s.io/v1/deviceclasses: {metadata: *meta, spec: {}}
    - MERGE /apis/resource.k8s.io/v1/deviceclasses/$ns: *bad
    - GET /apis/resource.k8s.io/v1/deviceclasses/$ns:
      accept: table
  device-claim:
    - POST /apis/resource.k8s.io/v1/~/resourceclaims: {metadata: {name: A_}, spec: {}}
    - POST /apis/resource.k8s.io/v1/~/resourceclaims: {metadata: *meta, spec: {}}
    - MERGE /apis/resource.k8s.io/v1/~/resourceclaims/$ns: *bad
    - MERGE /apis/resource.k8s.io/v1/~/resourceclaims/$ns/status: *bad
    - MERGE /apis/resource.k8s.io/v1/~/resourceclaims/$ns/status: *marks
    - GET /apis/resource.k8s.io/v1/~/resourceclaims/$ns:
      accept: table
  device-claim-template:
    - POST /apis/resource.k8s.io/v1/~/resourceclaimtemplates: {metadata: {name: A_}, spec: {spec: {}}}
    - POST /apis/resource.k8s.io/v1/~/resourceclaimtemplates: {metadata: *meta, spec: {spec: {}}}
    - MERGE /apis/resource.k8s.io/v1/~/resourceclaimtemplates/$ns: *bad
    - GET /apis/resource.k8s.io/v1/~/resourceclaimtemplates/$ns:
      accept: table
