# The controllers that run no workload.
cluster: controllers
define:
  - &labels {app: web}
  - &pod {containers: [{name: c, image: "example.test/busybox:1", ports: [{name: http, containerPort: 8080}]}]}
  - &service {metadata: {name: web, labels: {tier: front}}, spec: {selector: *labels, ports: [{name: main, port: 443, targetPort: http}]}}
  - &family
    - POST /api/v1/~/configmaps: {metadata: {name: parent}}
      as: parent
      quiet: true
    - POST /api/v1/~/configmaps:
        metadata:
          name: child
          finalizers: [example.test/hold]
          ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: parent, uid: "${parent.metadata.uid}", blockOwnerDeletion: true}]
      quiet: true
    - SLEEP 1s
  - &release {metadata: {finalizers: null}}
  - &claim
    metadata: {name: data}
    spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - &volume
    metadata: {name: $ns}
    spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, hostPath: {path: /data}}
  - &api
    metadata: {name: v1.$ns.example.test}
    spec:
      group: $ns.example.test
      version: v1
      groupPriorityMinimum: 100
      versionPriority: 100
      insecureSkipTLSVerify: true
      service: {namespace: $ns, name: web}
  - &crd
    metadata: {name: widgets.$ns.example.test}
    spec:
      group: $ns.example.test
      scope: Namespaced
      names: {plural: widgets, kind: Widget}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
behaviours:
  namespace-gets-an-account-and-the-ca:
    - POST /api/v1/namespaces: {metadata: {name: $ns-new}}
      quiet: true
    - GET /api/v1/namespaces/$ns-new/serviceaccounts/default:
      until: 200
    - GET /api/v1/namespaces/$ns-new/configmaps/kube-root-ca.crt:
      until: 200
    - DELETE /api/v1/namespaces/$ns-new/serviceaccounts/default:
      quiet: true
    - GET /api/v1/namespaces/$ns-new/serviceaccounts/default:
      until: 200
  namespace-waits-for-finalizers-within-it:
    - POST /api/v1/namespaces: {metadata: {name: $ns-held}}
      quiet: true
    - POST /api/v1/namespaces/$ns-held/configmaps: {metadata: {name: a, finalizers: [example.test/hold]}}
      quiet: true
    - DELETE /api/v1/namespaces/$ns-held:
      quiet: true
    - GET /api/v1/namespaces/$ns-held:
      until: {status.conditions.#: 5}
      within: 3m
    - MERGE /api/v1/namespaces/$ns-held/configmaps/a: *release
      quiet: true
    - GET /api/v1/namespaces/$ns-held:
      until: 404
      within: 3m
  namespace-is-stuck-on-an-unavailable-api:
    alone: true
    steps:
      - POST /apis/apiregistration.k8s.io/v1/apiservices: *api
        quiet: true
      - GET /apis/apiregistration.k8s.io/v1/apiservices/v1.$ns.example.test:
        until: {status.conditions.0.reason: ServiceNotFound}
      - POST /api/v1/namespaces: {metadata: {name: $ns-stuck}}
        quiet: true
      - DELETE /api/v1/namespaces/$ns-stuck:
        quiet: true
      - GET /api/v1/namespaces/$ns-stuck:
        until: {status.conditions.0.status: "True"}
        within: 3m
      - DELETE /apis/apiregistration.k8s.io/v1/apiservices/v1.$ns.example.test:
        quiet: true
      - GET /api/v1/namespaces/$ns-stuck:
        until: 404
        within: 3m
  api-service-says-what-its-backend-lacks:
    alone: true
    steps:
      - POST /api/v1/~/services: {metadata: {name: web}, spec: {ports: [{name: main, port: 80}]}}
        quiet: true
      - POST /apis/apiregistration.k8s.io/v1/apiservices: *api
        quiet: true
      - GET /apis/apiregistration.k8s.io/v1/apiservices/v1.$ns.example.test:
        until: {status.conditions.0.reason: ServicePortError}
      - MERGE /api/v1/~/services/web: {spec: {ports: [{name: main, port: 443}]}}
        quiet: true
      - GET /apis/apiregistration.k8s.io/v1/apiservices/v1.$ns.example.test:
        until: {status.conditions.0.reason: EndpointsNotFound}
      - MERGE /api/v1/~/services/web: {spec: {selector: *labels}}
        quiet: true
      - GET /apis/apiregistration.k8s.io/v1/apiservices/v1.$ns.example.test:
        until: {status.conditions.0.reason: MissingEndpoints}
  token-secret-is-filled-and-goes-with-its-account:
    - POST /api/v1/~/serviceaccounts: {metadata: {name: robot}}
      quiet: true
    - POST /api/v1/~/secrets:
        metadata: {name: token, annotations: {kubernetes.io/service-account.name: robot}}
        type: kubernetes.io/service-account-token
      quiet: true
    - GET /api/v1/~/secrets/token:
      until: {data.token: "*"}
    - DELETE /api/v1/~/serviceaccounts/robot:
      quiet: true
    - GET /api/v1/~/secrets/token:
      until: 404
  deletion-in-the-background:
    - *family
    - DELETE /api/v1/~/configmaps/parent
    - GET /api/v1/~/configmaps/child:
      until: {metadata.deletionTimestamp: "*"}
    - MERGE /api/v1/~/configmaps/child: *release
      quiet: true
  deletion-in-the-foreground:
    - *family
    - DELETE /api/v1/~/configmaps/parent?propagationPolicy=Foreground
    - GET /api/v1/~/configmaps/child:
      until: {metadata.deletionTimestamp: "*"}
    - GET /api/v1/~/configmaps/parent
    - MERGE /api/v1/~/configmaps/child: *release
      quiet: true
    - GET /api/v1/~/configmaps/parent:
      until: 404
  deletion-that-orphans:
    - *family
    - DELETE /api/v1/~/configmaps/parent?propagationPolicy=Orphan
    - GET /api/v1/~/configmaps/parent:
      until: 404
    - MERGE /api/v1/~/configmaps/child: *release
  owners-that-never-were:
    - POST /api/v1/~/configmaps: {metadata: {name: parent}}
      as: parent
      quiet: true
    - POST /api/v1/~/configmaps: {metadata: {name: unknown, ownerReferences: [{apiVersion: none.example.test/v1, kind: Thing, name: a, uid: a}]}}
      quiet: true
    - POST /api/v1/~/configmaps: {metadata: {name: lost, ownerReferences: [&wrong {apiVersion: v1, kind: ConfigMap, name: parent, uid: $ns}]}}
      quiet: true
    - POST /api/v1/~/configmaps:
        metadata: {name: half, ownerReferences: [*wrong, {apiVersion: v1, kind: ConfigMap, name: parent, uid: "${parent.metadata.uid}"}]}
      quiet: true
    - GET /api/v1/~/configmaps/lost:
      until: 404
    - GET /api/v1/~/configmaps/half:
      until: {metadata.ownerReferences.#: 1}
    - GET /api/v1/~/configmaps/unknown
  definition-is-emptied-before-it-goes:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      quiet: true
    - GET /apis/apiregistration.k8s.io/v1/apiservices/v1.$ns.example.test:
      until: {status.conditions.0.status: "True"}
    - GET /apis/$ns.example.test/v1/~/widgets:
      until: 200
      quiet: true
    - POST /apis/$ns.example.test/v1/~/widgets: {apiVersion: $ns.example.test/v1, kind: Widget, metadata: {name: w, finalizers: [example.test/hold]}}
      quiet: true
    - DELETE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test:
      quiet: true
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test:
      until: {status.conditions.type=Terminating.reason: InstanceDeletionInProgress}
    - GET /apis/$ns.example.test/v1/~/widgets/w:
      until: {metadata.deletionTimestamp: "*"}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: *release
      quiet: true
    - GET /apis/apiregistration.k8s.io/v1/apiservices/v1.$ns.example.test:
      until: 404
  service-with-no-pods-has-an-empty-slice:
    - POST /api/v1/~/services: *service
      quiet: true
    - GET /apis/discovery.k8s.io/v1/~/endpointslices:
      until: {items.#: 1}
    - GET /api/v1/~/endpoints/web:
      until: 200
    - DELETE /api/v1/~/services/web:
      quiet: true
    - GET /apis/discovery.k8s.io/v1/~/endpointslices:
      until: {items.#: 0}
    - GET /api/v1/~/endpoints/web:
      until: 404
  endpoints-of-a-client-are-mirrored:
    - POST /api/v1/~/services: {metadata: {name: web}, spec: {ports: [{port: 80}]}}
      quiet: true
    - POST /api/v1/~/endpoints: {metadata: {name: web}, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 8080}]}]}
      quiet: true
    - GET /apis/discovery.k8s.io/v1/~/endpointslices:
      until: {items.#: 1}
  roles-are-aggregated:
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles:
        metadata: {name: $ns-all}
        aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: $ns}}]}
      quiet: true
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles:
        metadata: {name: $ns-part, labels: {part-of: $ns}}
        rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
      quiet: true
    - GET /apis/rbac.authorization.k8s.io/v1/clusterroles/$ns-all:
      until: {rules.#: 1}
  quota-gives-back-what-is-deleted:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: *pod}
      quiet: true
    - POST /api/v1/~/resourcequotas: {metadata: {name: q}, spec: {hard: {pods: "2", count/secrets: "1"}}}
      quiet: true
    - GET /api/v1/~/resourcequotas/q:
      until: {status.used.pods: "1"}
    - DELETE /api/v1/~/pods/p:
      quiet: true
    - GET /api/v1/~/resourcequotas/q:
      until: {status.used.pods: "0"}
  claim-binds-to-a-volume-and-releases-it:
    - POST /api/v1/persistentvolumes: *volume
      quiet: true
    - GET /api/v1/persistentvolumes/$ns:
      until: {status.phase: Available}
    - POST /api/v1/~/persistentvolumeclaims: *claim
      quiet: true
    - GET /api/v1/~/persistentvolumeclaims/data:
      until: {status.phase: Bound}
    - GET /api/v1/persistentvolumes/$ns
    - DELETE /api/v1/~/persistentvolumeclaims/data:
      quiet: true
    - GET /api/v1/persistentvolumes/$ns:
      until: {status.phase: Released}
    - DELETE /api/v1/persistentvolumes/$ns:
      quiet: true
    - GET /api/v1/persistentvolumes/$ns:
      until: 404
  claim-of-an-unknown-class-is-pending:
    - POST /api/v1/~/persistentvolumeclaims: *claim
      quiet: true
    - GET /api/v1/~/events:
      until: {items.#: 1}
  claim-waits-for-its-provisioner:
    - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: {name: $ns}, provisioner: example.test/none}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/persistentvolumeclaims: *claim
      quiet: true
    - GET /api/v1/~/events:
      until: {items.#: 1}
    - GET /api/v1/~/persistentvolumeclaims/data
  claim-waits-for-a-consumer:
    - POST /apis/storage.k8s.io/v1/storageclasses: {metadata: {name: $ns}, provisioner: example.test/none, volumeBindingMode: WaitForFirstConsumer}
      quiet: true
    - SLEEP 1s
    - POST /api/v1/~/persistentvolumeclaims: *claim
      quiet: true
    - GET /api/v1/~/events:
      until: {items.#: 1}
  ephemeral-volume-gets-a-claim:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: *pod}
      set:
        spec:
          volumes:
            - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
      quiet: true
    - GET /api/v1/~/persistentvolumeclaims/p-scratch:
      until: 200
  pod-on-a-node-that-is-not-there-is-removed:
    - POST /api/v1/~/pods: {metadata: {name: p, finalizers: [example.test/hold]}, spec: *pod}
      set: {spec: {nodeName: $ns}}
      quiet: true
    - GET /api/v1/~/pods/p:
      until: {metadata.deletionGracePeriodSeconds: 0}
      within: 2m
    - MERGE /api/v1/~/pods/p: *release
      quiet: true
  node-with-no-kubelet-is-tainted:
    alone: true
    steps:
      - POST /api/v1/nodes: {metadata: {name: $ns}, spec: {unschedulable: true}}
        quiet: true
      - GET /api/v1/nodes/$ns:
        until: {spec.taints.0.timeAdded: "*"}
      - GET /api/v1/nodes/$ns:
        until: {status.conditions.#: 4}
        within: 2m
        quiet: true
      - SLEEP 2s
      - GET /api/v1/nodes/$ns:
  scheduler-explains-each-node:
    alone: true
    steps:
      - POST /api/v1/nodes:
          metadata: {name: $ns-a}
          status: &ready {allocatable: {cpu: "1", pods: "1"}, conditions: [{type: Ready, status: "True"}]}
        quiet: true
      - POST /api/v1/nodes: {metadata: {name: $ns-b}, spec: {taints: [{key: a, value: b, effect: NoSchedule}]}, status: *ready}
        quiet: true
      - POST /api/v1/nodes: {metadata: {name: $ns-c}, spec: {unschedulable: true}, status: *ready}
        quiet: true
      - GET /api/v1/nodes/$ns-a:
        until: {spec.taints: null}
        quiet: true
      - SLEEP 2s
      - POST /api/v1/~/pods: {metadata: {name: p}, spec: *pod}
        set: {spec: {nodeSelector: {pool: $ns}}}
        quiet: true
      - GET /api/v1/~/pods/p:
        until: {status.conditions.0.reason: Unschedulable}
