# Server-side apply and managed fields.
define:
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  - &first {APPLY /api/v1/~/configmaps/a: {<<: *map, data: {k: v, l: w}}, quiet: true, as: a}
  - &template {apiVersion: v1, kind: PodTemplate, metadata: {name: a}}
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: a}
    spec:
      replicas: 2
      selector: {matchLabels: {app: a}}
      template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i, ports: [{containerPort: 80}]}]}}
  - &deployed {APPLY /apis/apps/v1/~/deployments/a: *deployment, quiet: true}
behaviours:
  creates-then-changes-nothing:
    - APPLY /apis/apps/v1/~/deployments/a: *deployment
    - SLEEP 1s
    - APPLY /apis/apps/v1/~/deployments/a: *deployment
  removes-what-is-left-out:
    - *first
    - APPLY /api/v1/~/configmaps/a: {<<: *map, data: {k: v}}
    - APPLY /api/v1/~/configmaps/a: *map
  removed-fields-get-their-defaults:
    - *deployed
    - {APPLY /apis/apps/v1/~/deployments/a: *deployment, set: {spec: {replicas: null, template: {spec: {containers: [{name: c, image: i}]}}}}}
  shares-equal-values:
    - *first
    - APPLY /api/v1/~/configmaps/a?fieldManager=other: {<<: *map, data: {k: v}}
    - APPLY /api/v1/~/configmaps/a: *map
    - APPLY /api/v1/~/configmaps/a?fieldManager=other: *map
  conflicts-and-force:
    - *first
    - APPLY /api/v1/~/configmaps/a?fieldManager=other: {<<: *map, data: {k: x}}
    - APPLY /api/v1/~/configmaps/a?fieldManager=other: {<<: *map, data: {k: x, l: x}}
    - APPLY /api/v1/~/configmaps/a?fieldManager=other&force=true: {<<: *map, data: {k: x}}
  conflicts-with-an-updater:
    - *deployed
    - STRATEGIC /apis/apps/v1/~/deployments/a?fieldManager=editor: {spec: {replicas: 3, template: {spec: {containers: [{name: c, image: j}]}}}}
    - APPLY /apis/apps/v1/~/deployments/a: *deployment
  conflicts-with-a-scaler:
    - *deployed
    - {MERGE /apis/apps/v1/~/deployments/a/scale?fieldManager=scaler: {spec: {replicas: 3}}, quiet: true}
    - APPLY /apis/apps/v1/~/deployments/a: *deployment
  atomic-values-conflict-whole:
    - APPLY /api/v1/~/services/a: &service {apiVersion: v1, kind: Service, spec: {clusterIP: None, selector: {a: b}, ports: [{port: 80}]}}
    - {APPLY /api/v1/~/services/a?fieldManager=other: *service, set: {spec: {selector: {c: d}, ports: [{port: 80, name: web, targetPort: 81}]}}}
  lists-keep-the-items-of-others:
    - APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [{name: a, image: i}, {name: b, image: i}, {name: c, image: i}]}}}
    - APPLY /api/v1/~/podtemplates/a?fieldManager=other: {<<: *template, template: {spec: {containers: [{name: x, image: i}, {name: b, tty: true}, {name: z, image: i}]}}}
    - APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [{name: c, image: i}, {name: new, image: i}, {name: b, image: i}]}}}
  an-item-goes-with-its-last-owner:
    - {APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [{name: a, image: i}, {name: b, image: i}]}}}, quiet: true}
    - {STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {containers: [{name: b, tty: true}]}}}, quiet: true}
    - APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [{name: a, image: i}]}}}
  sets-merge-by-value:
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {finalizers: [example.test/a]}}
    - APPLY /api/v1/~/configmaps/a?fieldManager=other: {<<: *map, metadata: {finalizers: [example.test/b]}}
    - APPLY /api/v1/~/configmaps/a: *map
  nulls-and-empties:
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {creationTimestamp: null, labels: {}, annotations: null, finalizers: []}, data: null}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, data: {k: v}}
    - APPLY /api/v1/~/configmaps/a?fieldManager=other: {<<: *map, data: {k: null}}
    - APPLY /api/v1/~/configmaps/a?fieldManager=other: {<<: *map, data: null}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, data: {}}
  quantities-are-compared-as-written:
    - APPLY /api/v1/~/resourcequotas/a: &quota {apiVersion: v1, kind: ResourceQuota, spec: {hard: {cpu: 1000m, pods: 2}}}
    - SLEEP 1s
    - APPLY /api/v1/~/resourcequotas/a: *quota
    - APPLY /api/v1/~/resourcequotas/a?fieldManager=other: *quota
  string-data-is-owned:
    - APPLY /api/v1/~/secrets/a: {apiVersion: v1, kind: Secret, stringData: {k: v}}
    - APPLY /api/v1/~/secrets/a: {apiVersion: v1, kind: Secret, stringData: {l: w}}
    - POST /api/v1/~/secrets: {metadata: {name: b}, stringData: {k: v}}
  status-belongs-to-its-subresource:
    - {APPLY /apis/apps/v1/~/deployments/a: *deployment, set: {status: {replicas: 1}}}
    - APPLY /apis/apps/v1/~/deployments/a/status?fieldManager=reporter:
        {apiVersion: apps/v1, kind: Deployment, metadata: {labels: {a: b}, annotations: {c: d}}, spec: {replicas: 9}, status: {replicas: 1, conditions: [{type: A, status: "True"}]}}
    - APPLY /apis/apps/v1/~/deployments/a/status: {apiVersion: apps/v1, kind: Deployment, status: {replicas: 2}}
    - APPLY /apis/apps/v1/~/deployments/b/status: {apiVersion: apps/v1, kind: Deployment}
  needs-its-type:
    - APPLY /api/v1/~/configmaps/a: {metadata: {name: a}}
    - APPLY /api/v1/~/configmaps/a: {apiVersion: v1}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, kind: Secret}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, apiVersion: apps/v1}
    - APPLY /api/v1/~/configmaps/a: '[]'
    - APPLY /api/v1/~/configmaps/a: ''
  checks-its-metadata:
    - APPLY /api/v1/~/configmaps/b: *map
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {name: a, namespace: default}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {name: a, uid: u}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {name: a, managedFields: [{manager: m}]}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {name: a, resourceVersion: "1"}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {name: a, resourceVersion: "1"}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {name: a, uid: u}}
  needs-no-name:
    - APPLY /api/v1/~/configmaps/a: {apiVersion: v1, kind: ConfigMap}
  must-fit-the-schema:
    - APPLY /api/v1/~/configmaps/a: {<<: *map, zed: 1}
    - APPLY /api/v1/~/configmaps/a?fieldValidation=Ignore: {<<: *map, zed: 1}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, data: {k: 1}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, data: {k: {a: b}}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, data: [k]}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, immutable: "true"}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {name: a, finalizers: text}}
    - {APPLY /apis/apps/v1/~/deployments/a: *deployment, set: {spec: {replicas: "2"}}}
    - {APPLY /apis/apps/v1/~/deployments/a: *deployment, set: {spec: {template: {spec: {containers: [{name: c, imag: i}]}}}}}
  values-must-convert:
    - APPLY /api/v1/~/resourcequotas/a: {apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {cpu: lots}}}
    - APPLY /api/v1/~/secrets/a: {apiVersion: v1, kind: Secret, metadata: {name: a}, data: {k: "!"}}
    - {APPLY /apis/apps/v1/~/deployments/a: *deployment, set: {spec: {replicas: 1.5}}}
  items-need-distinct-keys:
    - APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [{image: i}]}}}
    - APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [text]}}}
    - APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [{name: c, env: [{name: A}, {name: A}], ports: [{containerPort: 1}, {containerPort: 1, protocol: TCP}]}]}}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, metadata: {name: a, finalizers: [example.test/a, example.test/a]}}
  live-items-may-repeat:
    - POST /api/v1/~/podtemplates: {<<: *template, template: {spec: {containers: [{name: c, image: i, env: [{name: A, value: "1"}, {name: B}, {name: A, value: "2"}]}]}}}
    - APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [{name: c, env: [{name: B}]}]}}}
    - APPLY /api/v1/~/podtemplates/a: {<<: *template, template: {spec: {containers: [{name: c, env: [{name: A, value: "3"}]}]}}}
  the-record-can-be-cleared:
    - *first
    - MERGE /api/v1/~/configmaps/a: {metadata: {managedFields: [{}]}}
    - MERGE /api/v1/~/configmaps/a: {data: {m: x}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, data: {k: x}}
    - APPLY /api/v1/~/configmaps/a: {<<: *map, data: {new: x}}
    - MERGE /api/v1/~/configmaps/a: {metadata: {managedFields: []}}
  the-record-can-be-rewritten:
    - *first
    - JSONPATCH /api/v1/~/configmaps/a: [{op: replace, path: /metadata/managedFields/0/manager, value: renamed}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: replace, path: /metadata/managedFields/0/operation, value: Invent}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: remove, path: /metadata/managedFields}]
    - POST /api/v1/~/configmaps: {metadata: {name: b, managedFields: "${a.metadata.managedFields}"}, data: {k: v}}
  a-put-takes-what-it-changes:
    - *first
    - PUT /api/v1/~/configmaps/a?fieldManager=putter: {<<: *map, data: {k: v, m: x}}
  old-updaters-are-merged:
    - {POST /api/v1/~/configmaps?fieldManager=a: {<<: *map, data: {a: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=b: {data: {b: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=c: {data: {c: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=d: {data: {d: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=e: {data: {e: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=f: {data: {f: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=g: {data: {g: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=h: {data: {h: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=i: {data: {i: v}}, quiet: true}
    - {MERGE /api/v1/~/configmaps/a?fieldManager=j: {data: {j: v}}, quiet: true}
    - MERGE /api/v1/~/configmaps/a?fieldManager=k: {data: {k: v}}
  kubectl-takes-over-from-its-annotation:
    - POST /api/v1/~/configmaps?fieldManager=kubectl-client-side-apply:
        metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"k":"v","l":"w"}}'}}
        data: {k: v, l: changed}
      quiet: true
    - APPLY /api/v1/~/configmaps/a?fieldManager=other: {<<: *map, data: {k: x}}
    - APPLY /api/v1/~/configmaps/a?fieldManager=kubectl: {<<: *map, data: {k: x, l: x}}
    - APPLY /api/v1/~/configmaps/a?fieldManager=kubectl: {<<: *map, data: {k: <x>}}
  namespaces-own-their-label:
    - APPLY /api/v1/namespaces/$ns-x: {apiVersion: v1, kind: Namespace, metadata: {name: $ns-x, labels: {a: b}}}
    - APPLY /api/v1/namespaces/$ns-x: {apiVersion: v1, kind: Namespace, metadata: {name: $ns-x}, spec: {}, status: {}}
  roles-are-replaced-whole:
    - APPLY /apis/rbac.authorization.k8s.io/v1/~/rolebindings/a:
        {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: u}], metadata: {name: a}}
    - APPLY /apis/rbac.authorization.k8s.io/v1/~/roles/a: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [], metadata: {name: a}}
