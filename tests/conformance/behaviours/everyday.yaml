# Requests that tools and operators make on their way to something else.
define:
  - &settings {metadata: {name: a, labels: {tier: web}}, data: {k: v}}
  - &create {POST /api/v1/~/configmaps: *settings, quiet: true}
  - &container {name: c, image: "example.test/app:1"}
  - &pod {metadata: {name: p, labels: {app: web}}, spec: {automountServiceAccountToken: false, containers: [*container]}}
  - &template {metadata: {labels: {app: web}}, spec: {containers: [*container]}}
  - &web {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: *template}}
  - &service {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
  - &signing
    metadata: {name: $ns}
    spec:
      signerName: kubernetes.io/kube-apiserver-client
      usages: [client auth]
      request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUE1FTUNBUUF3RURFT01Bd0dBMVVFQXd3RmNtOWliM1F3S2pBRkJnTXJaWEFESVFDQnNuSTJZMkhuVSt3WApUajNKVW5hcVBia2hyaE1KU0t1VFVVTnpPSWVJZWFBQU1BVUdBeXRsY0FOQkFCTS83TlRDUEw2U0R3L1JLN3lmCnY5TG5hT2ErYXp2akNPaThnUk5kbnY1VHIxbklhWWdzQ21nS3JZUG9PWEo1NHNmbHlyeWJCb3dMbnYyZG0yU0sKQUFjPQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
  - &scaler {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}
  - &policy
    metadata: {name: $ns}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}
      validations: [{expression: "object.spec.replicas < 5"}]
behaviours:
  the-clusters-own-service:
    - GET /api/v1/namespaces/default/services/kubernetes
    - GET /api/v1/namespaces/default/services/kubernetes:
      accept: table
    - GET /apis/networking.k8s.io/v1/ipaddresses/10.96.0.1
  the-range-of-service-addresses:
    cluster: controllers
    steps:
      - GET /apis/networking.k8s.io/v1/servicecidrs/kubernetes:
        until: {metadata.managedFields.#: 4}
  a-service-holds-an-address:
    - POST /api/v1/~/services: *service
      as: made
    - GET /apis/networking.k8s.io/v1/ipaddresses/${made.spec.clusterIP}
    - GET /apis/networking.k8s.io/v1/ipaddresses/${made.spec.clusterIP}:
      accept: table
    - DELETE /api/v1/~/services/web
    - GET /apis/networking.k8s.io/v1/ipaddresses/${made.spec.clusterIP}
  built-in-roles:
    - GET /apis/rbac.authorization.k8s.io/v1/clusterroles/cluster-admin
    - GET /apis/rbac.authorization.k8s.io/v1/clusterrolebindings/system:discovery:
      accept: table
    - GET /apis/rbac.authorization.k8s.io/v1/namespaces/kube-system/roles/extension-apiserver-authentication-reader
    - GET /apis/scheduling.k8s.io/v1/priorityclasses/system-node-critical
    - DELETE /apis/scheduling.k8s.io/v1/priorityclasses/system-node-critical?dryRun=All
    - GET /apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations/catch-all:
      accept: table
    - GET /apis/apiregistration.k8s.io/v1/apiservices/v1.apps
  issuer-discovery:
    - GET /.well-known/openid-configuration
  other-methods:
    - *create
    - HEAD /api/v1/~/configmaps/a
    - OPTIONS /api/v1/~/configmaps/a
    - HEAD /version
    - POST /version
    - PUT /apis/apps/v1
    - DELETE /healthz
  health-checks:
    - GET /readyz/etcd
    - GET /livez/ping
    - GET /readyz?exclude=etcd
    - GET /readyz/absent
    - GET /healthz/log
  slashes-and-case:
    - *create
    - GET /api/v1/~/configmaps/
    - GET /api/v1/~/configmaps/a/
    - GET /api/v1/~/ConfigMaps/a
    - GET /api/v1/~/cm
    - GET /apis/apps
    - GET /api/v2
  timeouts-and-flags:
    - *create
    - GET /api/v1/~/configmaps/a?timeout=30s
    - GET /api/v1/~/configmaps?watch=false&limit=-1
    - GET /api/v1/~/configmaps?watch=0&allowWatchBookmarks=true
    - GET /api/v1/~/configmaps/a?export=true
    - GET /api/v1/~/configmaps/a?resourceVersion=0
    - GET /api/v1/~/configmaps?limit=abc
  deleting-a-selection:
    - *create
    - POST /api/v1/~/configmaps: {metadata: {name: b, finalizers: [example.test/hold]}}
    - DELETE /api/v1/~/configmaps?labelSelector=tier=db
    - DELETE /api/v1/~/configmaps?fieldSelector=metadata.name=b&dryRun=All
    - DELETE /api/v1/~/configmaps?labelSelector=!tier
    - DELETE /api/v1/~/configmaps?limit=1
    - DELETE /api/v1/~/services
    - DELETE /api/v1/namespaces
    - GET /api/v1/~/configmaps
  signing-request-is-approved:
    - POST /apis/certificates.k8s.io/v1/certificatesigningrequests: *signing
      as: made
    - PUT /apis/certificates.k8s.io/v1/certificatesigningrequests/$ns/status: ${made}
      set: {status: {conditions: [{type: Approved, status: "True"}]}}
    - MERGE /apis/certificates.k8s.io/v1/certificatesigningrequests/$ns/approval: {status: {conditions: [{type: Approved, status: "False"}]}}
    - MERGE /apis/certificates.k8s.io/v1/certificatesigningrequests/$ns/approval: {status: {conditions: [{type: Approved, status: "True", reason: Sure}]}}
    - MERGE /apis/certificates.k8s.io/v1/certificatesigningrequests/$ns/approval: {status: {conditions: [{type: Approved, status: "True"}, {type: Denied, status: "True"}]}}
    - MERGE /apis/certificates.k8s.io/v1/certificatesigningrequests/$ns/approval: {status: {conditions: []}}
    - MERGE /apis/certificates.k8s.io/v1/certificatesigningrequests/$ns/status: {status: {certificate: eA==}}
    - GET /apis/certificates.k8s.io/v1/certificatesigningrequests/$ns:
      accept: table
  signer-names:
    - POST /apis/certificates.k8s.io/v1/certificatesigningrequests?dryRun=All: *signing
      set: {spec: {signerName: local/x}}
    - POST /apis/certificates.k8s.io/v1/certificatesigningrequests?dryRun=All: *signing
      set: {spec: {signerName: "example.test/Not valid"}}
    - POST /apis/certificates.k8s.io/v1/certificatesigningrequests?dryRun=All: *signing
      set: {spec: {signerName: kubernetes.io/legacy-unknown}}
  autoscaler-owned-in-both-versions:
    - APPLY /apis/autoscaling/v1/~/horizontalpodautoscalers/web?fieldManager=one: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: *scaler}
    - APPLY /apis/autoscaling/v2/~/horizontalpodautoscalers/web?fieldManager=two: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {<<: *scaler, maxReplicas: 4}}
    - MERGE /apis/autoscaling/v2/~/horizontalpodautoscalers/web?fieldManager=two: {spec: {maxReplicas: 5}}
  policy-is-stored-with-an-empty-status:
    - POST /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies: *policy
    - GET /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/$ns:
      accept: table
    - MERGE /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/$ns/status: {status: {observedGeneration: 1, conditions: [{type: Sound}]}}
  conditions-are-validated:
    - POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: {name: a}, spec: {minAvailable: 1}}
      quiet: true
    - MERGE /apis/policy/v1/~/poddisruptionbudgets/a/status: {status: {conditions: [{type: "a b", status: Maybe, reason: "no way", observedGeneration: -1}]}}
    - POST /api/v1/~/services: *service
      quiet: true
    - MERGE /api/v1/~/services/web/status: {status: {conditions: [{type: Ready}]}}
  lease-is-fought-over:
    - POST /apis/coordination.k8s.io/v1/~/leases: {metadata: {name: l}, spec: {holderIdentity: one, leaseDurationSeconds: 15, renewTime: "2020-01-01T00:00:00.000000Z"}}
      as: held
    - PUT /apis/coordination.k8s.io/v1/~/leases/l: ${held}
      set: {spec: {holderIdentity: two, leaseTransitions: 1}}
    - PUT /apis/coordination.k8s.io/v1/~/leases/l: ${held}
    - MERGE /apis/coordination.k8s.io/v1/~/leases/l: {spec: {renewTime: "2020-01-01T00:00:00Z"}}
  optimistic-patches:
    - POST /api/v1/~/configmaps: *settings
      as: made
    - MERGE /api/v1/~/configmaps/a: {metadata: {resourceVersion: "${made.metadata.resourceVersion}"}, data: {k: w}}
    - STRATEGIC /api/v1/~/configmaps/a: {metadata: {resourceVersion: "${made.metadata.resourceVersion}"}, data: {k: x}}
    - APPLY /api/v1/~/configmaps/a?force=true: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, resourceVersion: "${made.metadata.resourceVersion}"}}
    - JSONPATCH /api/v1/~/configmaps/a: [{op: replace, path: /metadata/resourceVersion, value: "${made.metadata.resourceVersion}"}]
    - MERGE /api/v1/~/configmaps/a: {metadata: {uid: other}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {name: b}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {creationTimestamp: "2020-01-01T00:00:00Z", deletionTimestamp: "2020-01-01T00:00:00Z"}}
  service-is-applied-twice-and-replaced:
    - APPLY /api/v1/~/services/web: *service
    - APPLY /api/v1/~/services/web: *service
      set: {spec: {type: NodePort}}
    - APPLY /api/v1/~/services/web: *service
    - PUT /api/v1/~/services/web: *service
    - APPLY /api/v1/~/services/web: *service
      set: {spec: {clusterIP: None}}
    - APPLY /api/v1/~/services/web: *service
      set: {spec: {clusterIP: ""}}
  rollout-restart-and-strategy-switch:
    - APPLY /apis/apps/v1/~/deployments/web: *web
      quiet: true
    - STRATEGIC /apis/apps/v1/~/deployments/web?fieldManager=kubectl-rollout: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2020-01-01T00:00:00Z"}}}}}
    - APPLY /apis/apps/v1/~/deployments/web: *web
      set: {spec: {strategy: {type: Recreate}}}
    - MERGE /apis/apps/v1/~/deployments/web: {spec: {strategy: {type: Recreate}}}
    - GET /apis/apps/v1/~/deployments/web/status
    - GET /apis/apps/v1/~/deployments/web/rollback
  pod-subresources-without-a-node:
    - POST /api/v1/~/pods: *pod
      quiet: true
    - GET /api/v1/~/pods/p/log
    - GET /api/v1/~/pods/p/log?container=absent
    - GET /api/v1/~/pods/p/portforward?ports=80
    - GET /api/v1/~/pods/p/attach?stdout=true
    - GET /api/v1/~/pods/p/proxy/
    - GET /api/v1/~/pods/absent/proxy/
    - GET /api/v1/~/pods/absent/attach?stdout=true
    - GET /api/v1/~/pods/p/ephemeralcontainers
    - GET /api/v1/~/pods/p/eviction
  service-proxy-without-endpoints:
    - GET /api/v1/~/services/web/proxy/
    - POST /api/v1/~/services: *service
      quiet: true
    - GET /api/v1/~/services/web:80/proxy/
    - GET /api/v1/nodes/absent/proxy/healthz
  secrets-of-every-type:
    - POST /api/v1/~/secrets: {metadata: {name: a}, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{"}}
    - POST /api/v1/~/secrets: {metadata: {name: b}, type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: ""}}
    - POST /api/v1/~/secrets: {metadata: {name: c}, type: bootstrap.kubernetes.io/token}
    - POST /api/v1/~/secrets: {metadata: {name: d}, type: helm.sh/release.v1, stringData: {release: x}}
    - GET /api/v1/~/secrets?fieldSelector=type=helm.sh/release.v1:
      accept: table
    - MERGE /api/v1/~/secrets/d: {type: Opaque}
  events-by-their-subject:
    - POST /api/v1/~/events: {metadata: {name: a}, involvedObject: {kind: Pod, name: p, namespace: $ns, uid: u}, reason: Pulled, type: Normal, count: 2, message: pulled}
    - GET /api/v1/~/events?fieldSelector=involvedObject.name=p,involvedObject.kind=Pod,involvedObject.uid=u
    - GET /apis/events.k8s.io/v1/~/events?fieldSelector=regarding.name=p
    - STRATEGIC /api/v1/~/events/a: {count: 3}
    - GET /api/v1/~/events?fieldSelector=type!=Normal
  node-is-cordoned-and-tainted:
    - POST /api/v1/nodes: {metadata: {name: $ns, labels: {node-role.kubernetes.io/worker: ""}}}
    - STRATEGIC /api/v1/nodes/$ns: {spec: {unschedulable: true, taints: [{key: a, effect: NoExecute}]}}
    - STRATEGIC /api/v1/nodes/$ns/status: {status: {capacity: {cpu: 2}, conditions: [{type: Ready, status: "True"}], addresses: [{type: InternalIP, address: 192.0.2.1}]}}
    - GET /api/v1/nodes?fieldSelector=spec.unschedulable=true,metadata.name=$ns:
      accept: table
  namespace-by-apply-and-patch:
    - APPLY /api/v1/namespaces/$ns-a: {apiVersion: v1, kind: Namespace, metadata: {name: $ns-a, labels: {kubernetes.io/metadata.name: other}}}
    - JSONPATCH /api/v1/namespaces/$ns-a: [{op: remove, path: /spec/finalizers}]
    - DELETE /api/v1/namespaces/$ns-a
    - DELETE /api/v1/namespaces/$ns-a
    - APPLY /api/v1/namespaces/$ns-a: {apiVersion: v1, kind: Namespace, metadata: {name: $ns-a}}
    - POST /api/v1/namespaces: {metadata: {name: $ns-a}}
    - GET /api/v1/namespaces?fieldSelector=status.phase=Terminating,metadata.name=$ns-a:
      accept: table
  text-that-needs-escaping:
    - POST /api/v1/~/configmaps: {metadata: {name: a, annotations: {note: "<a>&\u2028é\U0001F600"}}, data: {k: "\u0000\t"}}
    - POST /api/v1/~/configmaps: {metadata: {name: "é"}}
    - POST /api/v1/~/configmaps: {metadata: {name: b, labels: {a: "<é>"}}}
    - POST /api/v1/~/configmaps: '{"metadata":{"name":"c"},"data":{"k":"\ud800"}}'
    - POST /api/v1/~/configmaps: '{"Metadata":{"name":"d"}}'
  field-manager-names:
    - POST /api/v1/~/configmaps: *settings
      headers: {user-agent: "my-tool/1.2 (linux)"}
    - MERGE /api/v1/~/configmaps/a: {data: {l: w}}
      headers: {user-agent: ""}
    - MERGE /api/v1/~/configmaps/a?fieldManager=a%20b: {data: {m: w}}
    - MERGE /api/v1/~/configmaps/a?force=true: {data: {n: w}}
  list-as-a-body:
    - POST /api/v1/~/configmaps: {apiVersion: v1, kind: List, items: [*settings]}
    - POST /api/v1/~/configmaps: {apiVersion: v1, kind: ConfigMapList, items: []}
    - POST /api/v1/~/configmaps: "null"
    - POST /api/v1/~/configmaps: "[]"
    - APPLY /api/v1/~/configmaps/a: "apiVersion: v1\nkind: ConfigMap\n---\nkind: Secret\n"
  retired-versions:
    - GET /apis/extensions/v1beta1/~/ingresses
    - GET /apis/policy/v1beta1/podsecuritypolicies
    - POST /apis/batch/v1/~/cronjobs: {apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}}
    - POST /apis/apps/v1/~/deployments: *web
      set: {apiVersion: extensions/v1beta1}
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: *scaler}
  empty-bundle-is-applied-twice:
    - APPLY /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/$ns: &hooks
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: $ns}
        webhooks: [{name: a.example.test, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: "", service: {namespace: $ns, name: absent}}}]
    - APPLY /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/$ns: *hooks
  claim-is-resized-and-relabelled:
    - POST /api/v1/~/persistentvolumeclaims: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      quiet: true
    - MERGE /api/v1/~/persistentvolumeclaims/a/status: {status: {phase: Odd, allocatedResources: {storage: -1}, allocatedResourceStatuses: {storage: Odd}, conditions: [{type: ""}]}}
    - MERGE /api/v1/~/persistentvolumeclaims/a: {spec: {resources: {requests: {storage: 2Gi}}}}
  stateful-set-scale-and-status:
    - POST /apis/apps/v1/~/statefulsets: *web
      set: {kind: StatefulSet}
      quiet: true
    - JSONPATCH /apis/apps/v1/~/statefulsets/web/scale: [{op: replace, path: /spec/replicas, value: 0}]
    - PUT /apis/apps/v1/~/statefulsets/web/scale?dryRun=All: {metadata: {name: web}, spec: {replicas: 2}}
    - GET /apis/apps/v1/~/daemonsets/web/scale
    - GET /apis/apps/v1/~/statefulsets/web/scale:
      accept: application/yaml
  wide-tables:
    - POST /apis/apps/v1/~/deployments: *web
      quiet: true
    - GET /apis/apps/v1/~/deployments?includeObject=Object&limit=1:
      accept: table
    - GET /apis/apps/v1/~/deployments/absent:
      accept: table
    - DELETE /apis/apps/v1/~/deployments/web:
      accept: table
