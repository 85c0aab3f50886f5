# Paths, methods, bodies and the forms of answers.
define:
  - &settings {metadata: {name: a}, data: {k: v}}
  - &create {POST /api/v1/~/configmaps: *settings, quiet: true}
  - &template {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: example.test/a}]}}
behaviours:
  unknown-paths:
    - GET /api/v1/~/widgets
    - GET /api/v2
    - GET /api/v2/pods
    - GET /apis/absent.example.test
    - GET /apis/absent.example.test/v1
    - GET /apis/absent.example.test/v1/widgets
    - GET /apis/apps/v2
    - GET /apis/apps/v1beta1/~/deployments
    - GET /apis/apps/v1/~/widgets/a
    - GET /apis/apiextensions.k8s.io/v1beta1/customresourcedefinitions
    - GET /apis/extensions/v1beta1/~/ingresses
    - GET /apis/policy/v1beta1/podsecuritypolicies
    - GET /apis/apiregistration.k8s.io/v1beta1/apiservices
    - GET /nothing
  wrong-scope:
    - *create
    - GET /api/v1/configmaps/a
    - GET /api/v1/~/nodes
    - GET /api/v1/~/configmaps/a/status
    - GET /api/v1/~/pods/a/status/more
    - POST /api/v1/configmaps: *settings
    - DELETE /api/v1/configmaps
    - GET /api/v1/~/configmaps/a/
    - GET /api/v1/~/configmaps/
  wrong-method:
    - *create
    - POST /api/v1/~/configmaps/a: *settings
    - PUT /api/v1/~/configmaps: *settings
    - MERGE /api/v1/~/configmaps: {}
    - DELETE /api/v1/namespaces
    - DELETE /api/v1/~/pods/a/status
    - GET /api/v1/~/pods/a/eviction
    - GET /api/v1/~/bindings
    - GET /apis/authentication.k8s.io/v1/tokenreviews
    - POST /api/v1: {}
    - POST /apis/apps: {}
    - POST /version: {}
  names-in-paths:
    - GET /api/v1/~/configmaps/a%25b
    - GET /api/v1/~/configmaps/NOT_VALID
    - DELETE /api/v1/~/configmaps/a%25b
    - GET /api/v1/namespaces/absent-$ns/configmaps
    - GET /api/v1/namespaces/absent-$ns/configmaps/a
  unsupported-content-types:
    - *create
    - {POST /api/v1/~/configmaps: *settings, type: text/plain}
    - {PUT /api/v1/~/configmaps/a: *settings, type: application/xml}
    - {PATCH /api/v1/~/configmaps/a: {}, type: application/json}
    - {DELETE /api/v1/~/configmaps/a: {}, type: text/plain}
    - {PUT /api/v1/~/configmaps/a: *settings, type: application/json; charset=utf-8}
  unacceptable-answers:
    - *create
    - {GET /api/v1/~/configmaps/a: , accept: text/html}
    - {GET /api/v1/~/configmaps: , accept: application/xml}
    - {GET /api/v1/~/configmaps/a: , accept: "text/html, */*;q=0.1"}
    - {GET /api/v1/~/configmaps/a: , accept: "application/json;as=Widget;g=meta.k8s.io;v=v1"}
    - {GET /api/v1/~/configmaps/a: , accept: "application/json;as=Table;g=meta.k8s.io;v=v9, application/json"}
    - {POST /api/v1/~/configmaps: *settings, accept: text/html}
  broken-json:
    - POST /api/v1/~/configmaps: '{"metadata":'
    - POST /api/v1/~/configmaps: 'not json'
    - POST /api/v1/~/configmaps: '{"metadata": {"name": "a"},, "data": {"key": "value"}}'
    - POST /api/v1/~/configmaps: '{"a" 1}'
    - POST /api/v1/~/configmaps: '{} {}'
    - POST /api/v1/~/configmaps: '[]'
    - POST /api/v1/~/configmaps: '{"kind": 1}'
    - POST /api/v1/~/configmaps: ''
  wrong-kind:
    - POST /api/v1/~/configmaps: {apiVersion: v1, kind: Secret, metadata: {name: a}}
    - POST /api/v1/~/configmaps: {apiVersion: v1, kind: Widget, metadata: {name: a}}
    - POST /api/v1/~/configmaps: {apiVersion: v2, kind: ConfigMap, metadata: {name: a}}
    - POST /api/v1/~/configmaps: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}
    - POST /apis/apps/v1/~/deployments: {apiVersion: v1, kind: Deployment, metadata: {name: a}}
    - POST /apis/apps/v1/~/deployments: {apiVersion: apps/v1beta1, kind: Deployment, metadata: {name: a}}
    - POST /apis/apps/v1/~/deployments: {apiVersion: extensions/v1beta1, kind: Deployment, metadata: {name: a}}
    - POST /apis/autoscaling/v2/~/horizontalpodautoscalers: {apiVersion: autoscaling/v1, metadata: {name: a}}
    - POST /api/v1/~/configmaps: {apiVersion: a/b/c, metadata: {name: a}}
  wrong-types:
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: {k: 1}}
    - POST /api/v1/~/configmaps: {metadata: {name: a}, data: [k]}
    - POST /api/v1/~/configmaps: {metadata: {name: a, labels: {k: true}}}
    - POST /api/v1/~/configmaps: {metadata: text}
    - POST /api/v1/~/configmaps: {metadata: {name: a}, immutable: "true"}
    - POST /apis/apps/v1/~/deployments: {spec: {replicas: "2"}}
    - POST /apis/apps/v1/~/deployments: {spec: {replicas: 2.5}}
    - POST /apis/apps/v1/~/deployments: {spec: {replicas: 3000000000}}
    - POST /apis/apps/v1/~/deployments: {spec: {template: {spec: {containers: {name: c}}}}}
    - POST /api/v1/~/pods: {spec: {containers: [{env: [{name: A, value: 1}]}]}}
    - POST /api/v1/~/pods: {spec: {containers: [{livenessProbe: {httpGet: {port: true}}}]}}
    - POST /api/v1/~/pods: {spec: {volumes: [{secret: {defaultMode: "0644"}}]}}
    - POST /api/v1/~/pods: {spec: {restartPolicy: 1}}
  values-that-parse-themselves:
    - POST /api/v1/~/secrets: {metadata: {name: a}, data: {k: "not base64!"}}
    - POST /api/v1/~/secrets: {metadata: {name: a}, data: {k: abcde}}
    - POST /api/v1/~/secrets: {metadata: {name: a}, data: {k: YQ}}
    - POST /api/v1/~/secrets: {metadata: {name: a}, data: {k: 1}}
    - POST /api/v1/~/resourcequotas: {metadata: {name: a}, spec: {hard: {cpu: lots}}}
    - POST /api/v1/~/resourcequotas: {metadata: {name: a}, spec: {hard: {cpu: 1GB}}}
    - POST /api/v1/~/configmaps: {metadata: {name: a, creationTimestamp: yesterday}}
    - POST /api/v1/~/configmaps: {metadata: {name: a, creationTimestamp: "2020-01-01"}}
    - POST /api/v1/~/configmaps: {metadata: {name: a, creationTimestamp: "2020-13-01T00:00:00Z"}}
    - POST /api/v1/~/configmaps: {metadata: {name: a, creationTimestamp: 5}}
    - POST /apis/coordination.k8s.io/v1/~/leases: {metadata: {name: a}, spec: {renewTime: "2020-01-01T00:00:00Z"}}
  canonical-values:
    - POST /api/v1/~/resourcequotas: {metadata: {name: a}, spec: {hard: {cpu: 0.5, memory: 1024Mi, pods: 10, requests.cpu: 2000m}}}
    - POST /api/v1/~/secrets: {metadata: {name: a}, data: {wrapped: "YWJj\nZGVm", empty: "", absent: null}}
    - POST /apis/coordination.k8s.io/v1/~/leases: {metadata: {name: a}, spec: {renewTime: "2020-01-01T02:00:00.120000+02:00"}}
  zero-values:
    - POST /api/v1/~/configmaps: {metadata: {name: a, labels: {}, annotations: null, finalizers: []}, data: {k: null}, binaryData: {}, immutable: false}
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: {name: a}, rules: []}
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: {name: b}}
    - POST /api/v1/~/podtemplates:
        metadata: {name: a}
        template: {spec: {hostNetwork: false, priority: 0, volumes: [{name: v, emptyDir: {}}], containers: [{name: c, image: i, args: [], stdin: false, env: [{name: A, value: ""}]}]}}
  yaml-bodies:
    - {POST /api/v1/~/configmaps: "metadata:\n  name: a\ndata:\n  k: &v text\n  l: *v\n", type: application/yaml}
    - {POST /api/v1/~/configmaps: "metadata: {name: b}\ndata: {k: yes}\n", type: application/yaml}
    - {POST /api/v1/~/configmaps?fieldValidation=Strict: "metadata: {name: b}\nzed: 1\nbee: 2\n", type: application/yaml}
  yaml-answers:
    - POST /api/v1/~/configmaps: {metadata: {name: a, managedFields: [{}]}, data: {a: "yes", b: "1", c: "two\nlines\n", d: ""}}
    - {GET /api/v1/~/configmaps/absent: , accept: application/yaml}
    - {GET /api/v1/~/configmaps/a: , accept: application/yaml}
  unknown-fields-warn:
    - POST /api/v1/~/configmaps: '{"zed":1,"metadata":{"name":"a","nick":"x"},"Data":{},"bee":{"inner":1}}'
    - POST /api/v1/~/configmaps?fieldValidation=Ignore: {metadata: {name: b}, zed: 1}
    - MERGE /api/v1/~/configmaps/a: {zed: 1}
    - STRATEGIC /api/v1/~/configmaps/a: {zed: 1, metadata: {nick: x}}
    - JSONPATCH /api/v1/~/configmaps/a: [{op: add, path: /zed, value: 1}]
  unknown-fields-strict:
    - *create
    - POST /api/v1/~/configmaps?fieldValidation=Strict: '{"zed":1,"metadata":{"name":"b","nick":"x"}}'
    - POST /api/v1/~/pods?fieldValidation=Strict: {metadata: {name: b}, spec: {containers: [{name: c}, {name: d, imag: i}]}}
    - PUT /api/v1/~/configmaps/a?fieldValidation=Strict: {metadata: {name: a}, zed: 1}
    - STRATEGIC /api/v1/~/configmaps/a?fieldValidation=Strict: {zed: 1, data: {l: w}}
  unknown-fields-strict-in-merge-patch:
    steps:
      - *create
      - MERGE /api/v1/~/configmaps/a?fieldValidation=Strict: {zed: 1}
      - JSONPATCH /api/v1/~/configmaps/a?fieldValidation=Strict: [{op: add, path: /zed, value: 1}]
      - MERGE /api/v1/~/configmaps/a: {data: {k: 1}}
  repeated-fields:
    - POST /api/v1/~/configmaps: '{"metadata":{"name":"x","name":"a"},"zed":1,"data":{"k":"1","k":"2"}}'
    - POST /api/v1/~/configmaps?fieldValidation=Strict: '{"metadata":{"name":"b"},"data":{"k":"1","k":"2"}}'
    - MERGE /api/v1/~/configmaps/a: '{"data":{"k":"3","k":"4"}}'
    - STRATEGIC /api/v1/~/configmaps/a?fieldValidation=Strict: '{"data":{"k":"5","k":"6"}}'
  repeated-fields-in-yaml:
    - {POST /api/v1/~/configmaps: "metadata:\n  name: a\ndata:\n  k: x\n  k: z\n", type: application/yaml}
    - APPLY /api/v1/~/configmaps/b?fieldValidation=Strict: "apiVersion: v1\nkind: ConfigMap\ndata:\n  k: x\n  k: z\n"
  bad-options:
    - *create
    - POST /api/v1/~/configmaps?dryRun=true: *settings
    - POST /api/v1/~/configmaps?fieldValidation=strict: *settings
    - PUT /api/v1/~/configmaps/a?dryRun=Some&fieldManager=a%09b: *settings
    - MERGE /api/v1/~/configmaps/a?force=true: {}
    - APPLY /api/v1/~/configmaps/a?fieldManager=: {}
    - DELETE /api/v1/~/configmaps/a?dryRun=x
    - DELETE /api/v1/~/configmaps/a?gracePeriodSeconds=soon
    - GET /api/v1/~/configmaps?limit=many
    - GET /api/v1/~/configmaps?timeout=soon
  partial-metadata:
    - *create
    - {GET /api/v1/~/configmaps/a: , accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}
    - {GET /api/v1/~/configmaps: , accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}
    - {GET /api/v1/~/secrets: , accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}
    - {GET /api/v1/~/configmaps: , accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}
    - {GET /api/v1/~/configmaps/a: , accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}
    - {MERGE /api/v1/~/configmaps/a: {data: {k: w}}, accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1beta1"}
  tables:
    - *create
    - {GET /api/v1/~/configmaps: , accept: table}
    - {GET /api/v1/~/configmaps/a?includeObject=Object: , accept: table}
    - {GET /api/v1/~/configmaps?includeObject=None: , accept: table}
    - {GET /api/v1/~/configmaps?includeObject=All: , accept: table}
    - {GET /api/v1/~/secrets: , accept: "application/json;as=Table;g=meta.k8s.io;v=v1beta1"}
    - {GET /api/v1/~/configmaps/absent: , accept: table}
    - {DELETE /api/v1/~/configmaps/a: , accept: table}
  version-and-health:
    - GET /version
    - GET /healthz
    - GET /readyz?verbose
    - GET /livez?verbose&exclude=etcd
    - GET /readyz/ping
    - GET /readyz/absent
  legacy-discovery:
    - GET /api
    - GET /api/v1
    - GET /apis/apps
    - GET /apis/apps/v1
    - GET /apis/autoscaling
    - GET /apis/apiextensions.k8s.io
    - GET /apis/apiregistration.k8s.io/
    - GET /apis/apiregistration.k8s.io/v1
  aggregated-discovery:
    alone: true
    steps:
      - {GET /api: , accept: "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"}
      - GET /apis:
        accept: "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
      - GET /apis
      - {GET /api: , accept: "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"}
  openapi:
    alone: true
    steps:
      - GET /openapi/v3
      - GET /openapi/v3/apis/coordination.k8s.io/v1
      - GET /openapi/v3/apis/absent.example.test/v1
      - GET /openapi/v2
  first-objects:
    - GET /api/v1/namespaces/kube-public
    - GET /api/v1/namespaces/default/services/kubernetes
    - GET /apis/scheduling.k8s.io/v1/priorityclasses/system-node-critical
    - GET /apis/rbac.authorization.k8s.io/v1/clusterrolebindings/cluster-admin
    - GET /apis/apiregistration.k8s.io/v1/apiservices/v1.apps
  component-statuses:
    - GET /api/v1/componentstatuses/etcd-0
    - {GET /api/v1/componentstatuses?fieldSelector=metadata.name=etcd-0: , accept: table}
  endpoints-are-deprecated:
    - GET /api/v1/~/endpoints
    - GET /api/v1/~/endpoints/a
    - POST /api/v1/~/endpoints: {metadata: {name: a}}
