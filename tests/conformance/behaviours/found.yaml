# Differences that the random sequences have found.
unordered: [details.causes]
define:
  - &widgets
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions:
        metadata: {name: widgets.$ns.example.test}
        spec:
          group: $ns.example.test
          scope: Namespaced
          names: {plural: widgets, kind: Widget}
          versions:
            - name: v1
              served: true
              storage: true
              subresources: {status: {}}
              schema:
                openAPIV3Schema:
                  type: object
                  properties:
                    status: {type: object, properties: {phase: {type: string}}}
                    spec:
                      type: object
                      required: [size]
                      properties:
                        size: {type: integer, minimum: 1}
                        colour: {type: string, enum: [red, blue], default: blue}
                        tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                        steps: {type: array, items: {type: string}}
                        limits: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                        free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        parts:
                          type: array
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [name]
                          items: {type: object, required: [name], properties: {name: {type: string}, count: {type: integer, default: 1}}}
      quiet: true
    - GET /apis/$ns.example.test/v1/~/widgets:
      until: 200
behaviours:
  strategic-patch-of-the-wrong-type:
    - POST /api/v1/~/services: {metadata: {name: a}, spec: {ports: [{port: 80}]}}
    - STRATEGIC /api/v1/~/services/a: {metadata: {labels: 0}}
    - STRATEGIC /api/v1/~/services/a: {metadata: {labels: {a: 0}}}
    - STRATEGIC /api/v1/~/services/a: {metadata: {labels: {a: true}}}
    - STRATEGIC /api/v1/~/services/a: {metadata: {finalizers: x}}
    - STRATEGIC /api/v1/~/services/a: {spec: {sessionAffinityConfig: []}}
    - STRATEGIC /api/v1/~/services/a: {spec: {type: 1}}
    - STRATEGIC /api/v1/~/services/a: {spec: {healthCheckNodePort: x}}
    - STRATEGIC /api/v1/~/services/a: {spec: {healthCheckNodePort: 1.5}}
    - STRATEGIC /api/v1/~/services/a: {spec: {publishNotReadyAddresses: 1}}
    - STRATEGIC /api/v1/~/services/a: {spec: {ports: [{port: 80, targetPort: {}}]}}
  merge-patch-of-the-wrong-type:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: {name: a}}
    - MERGE /apis/rbac.authorization.k8s.io/v1/~/roles/a: {rules: [{apiGroups: 0}]}
  daemon-set-creator-owns-the-template-generation:
    - POST /apis/apps/v1/~/daemonsets?fieldManager=one: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {revisionHistoryLimit: 2, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{image: 'example.test/app:1', name: app}]}}}}
  external-name-drops-the-traffic-policy:
    - POST /api/v1/~/services?fieldManager=two: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{name: http, port: 80}], selector: {app: a}}}
    - MERGE /api/v1/~/services/a?fieldManager=two: {metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: owner-uid}]}, spec: {externalName: db.example.test, type: ExternalName}}
  custom-metadata-is-validated-three-times-on-update:
    - *widgets
    - POST /apis/$ns.example.test/v1/~/widgets?fieldManager=one: {apiVersion: $ns.example.test/v1, kind: Widget, metadata: {annotations: {note: one}, name: a}, spec: {size: 1}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/a?fieldManager=two: {metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: null, uid: owner-uid}]}, spec: {parts: [{count: 2, name: lid}], steps: [one, two]}}
  claim-with-an-empty-volume-mode:
    - APPLY /api/v1/~/persistentvolumeclaims/a?fieldManager=one&force=false: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {labels: {tier: web}, name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    - MERGE /api/v1/~/persistentvolumeclaims/a?fieldManager=two: {spec: {resources: {requests: {storage: 1024Mi}}, volumeMode: ''}}
  apply-drops-immutable-completions:
    - APPLY /apis/batch/v1/~/jobs/a?fieldManager=two&force=false: {apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {completions: 3, template: {spec: {containers: [{image: 'example.test/app:1', name: app}], restartPolicy: Never}}}}
    - APPLY /apis/batch/v1/~/jobs/a?fieldManager=two&fieldValidation=Strict&force=true: {apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {parallelism: 2, template: {spec: {containers: [{image: 'example.test/app:1', name: app}], restartPolicy: Never}}}}
  pod-spec-replaced-by-json-patch:
    - APPLY /api/v1/~/pods/a?fieldManager=one&force=false: {apiVersion: v1, kind: Pod, metadata: {labels: {tier: web}, name: a}, spec: {automountServiceAccountToken: false, containers: [{image: 'example.test/app:1', name: app}]}}
    - JSONPATCH /api/v1/~/pods/a?fieldManager=two: [{op: add, path: /spec, value: {containers: [{image: 'example.test/app:2', name: app}]}}]
  applied-item-with-a-map-as-its-key:
    - APPLY /apis/apps/v1/~/deployments/a?fieldManager=two: {apiVersion: apps/v1, kind: Deployment, metadata: {annotations: {note: one}, name: a}, spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{image: 'example.test/app:1', name: app}, {image: 'example.test/app:1', name: {}, ports: [{containerPort: 53, protocol: UDP}]}]}}}}
  item-without-keys-drops-managed-fields:
    - APPLY /api/v1/~/serviceaccounts/a?fieldManager=one&force=false: {apiVersion: v1, kind: ServiceAccount, metadata: {labels: {example.test/team: a, tier: db}, name: a}}
    - MERGE /api/v1/~/serviceaccounts/a?fieldManager=one: {secrets: [null]}
  network-policy-is-validated-twice-on-update:
    - APPLY /apis/networking.k8s.io/v1/~/networkpolicies/a?fieldManager=two&force=false: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, spec: {podSelector: {}, policyTypes: [Egress]}}
    - STRATEGIC /apis/networking.k8s.io/v1/~/networkpolicies/a?fieldManager=two&dryRun=All: {spec: {egress: [{to: [{ipBlock: {cidr: Not valid!}}]}]}}
  first-idle-update-of-a-claim:
    steps:
      - POST /api/v1/~/persistentvolumeclaims: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
        as: made
      - PUT /api/v1/~/persistentvolumeclaims/a: ${made}
  external-name-keeps-a-hidden-traffic-policy:
    steps:
      - POST /api/v1/~/services: {metadata: {name: a}, spec: {ports: [{port: 80}]}}
      - MERGE /api/v1/~/services/a: {spec: {externalName: db.example.test, type: ExternalName}}
        as: changed
      - PUT /api/v1/~/services/a: ${changed}
        set: {metadata: {labels: {tier: db}}}
  applied-set-holds-a-list:
    - APPLY /apis/networking.k8s.io/v1/~/networkpolicies/a?fieldManager=two&force=false: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {finalizers: [[]], labels: {example.test/team: a, tier: db}, name: a}, spec: {podSelector: {}}}
  apply-onto-an-item-without-keys:
    - APPLY /api/v1/~/serviceaccounts/a?fieldManager=one&force=false: {apiVersion: v1, kind: ServiceAccount, metadata: {labels: {example.test/team: a, tier: db}, name: a}}
    - MERGE /api/v1/~/serviceaccounts/a?fieldManager=one: {secrets: [null]}
    - APPLY /api/v1/~/serviceaccounts/a?fieldManager=two&force=false: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, secrets: [{name: one}]}
  patch-repeats-an-owner:
    - APPLY /api/v1/~/persistentvolumeclaims/a?fieldManager=one&force=false: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: owner-uid}]}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    - JSONPATCH /api/v1/~/persistentvolumeclaims/a?fieldManager=one: [{op: add, path: /metadata/ownerReferences/0, value: {apiVersion: v1, kind: ConfigMap, name: owner, uid: owner-uid}}]
  first-idle-update-of-a-job:
    steps:
      - APPLY /apis/batch/v1/~/jobs/a?fieldManager=two&force=false: {apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {podReplacementPolicy: Failed, template: {spec: {containers: [{image: 'example.test/app:1', name: app}], restartPolicy: Never}}}}
      - MERGE /apis/batch/v1/~/jobs/a?fieldManager=two: {spec: {suspend: null}}
  unreadable-object-is-reported-before-a-bad-apply:
    - APPLY /api/v1/~/serviceaccounts/a?fieldManager=two: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
    - STRATEGIC /api/v1/~/serviceaccounts/a?fieldManager=one: {secrets: [{name: null}]}
    - APPLY /api/v1/~/serviceaccounts/a?fieldManager=two&force=true: {apiVersion: v1, kind: ServiceAccount, metadata: {labels: 0, name: a}}
  bytes-as-a-list:
    - POST /api/v1/~/configmaps: {metadata: {name: a}, binaryData: {none: [], some: [1, 2]}}
  strategic-patch-drops-repeated-values:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles?fieldManager=one: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {finalizers: [example.test/hold], name: a}}
    - JSONPATCH /apis/rbac.authorization.k8s.io/v1/~/roles/a?fieldManager=one: [{op: add, path: "/metadata/finalizers/0", value: example.test/hold}]
    - STRATEGIC /apis/rbac.authorization.k8s.io/v1/~/roles/a?fieldManager=two: {metadata: {finalizers: [example.test/hold]}, rules: [{apiGroups: [apps], resourceNames: [a], resources: [deployments], verbs: ["*"]}]}
  merge-patch-drops-nulls-inside-lists:
    - APPLY /apis/apps/v1/~/statefulsets/a?fieldManager=one&force=false: {apiVersion: apps/v1, kind: StatefulSet, metadata: {labels: {example.test/team: a, tier: db}, name: a}, spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{image: "example.test/app:1", name: app}]}}}}
    - MERGE /apis/apps/v1/~/statefulsets/a?fieldManager=two&fieldValidation=Strict: {spec: {template: {spec: {containers: [{image: "example.test/app:1", name: app, resources: {limits: {cpu: "0.5", memory: null}}}]}}}}
  bound-claim-loses-its-resources:
    - APPLY /api/v1/~/persistentvolumeclaims/a?fieldManager=two&force=false: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}, storageClassName: fast}}
    - MERGE /api/v1/~/persistentvolumeclaims/a/status?fieldManager=one&fieldValidation=Strict: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, status: {accessModes: [ReadWriteOnce], capacity: {storage: "1Gi"}, phase: Bound}}
    - STRATEGIC /api/v1/~/persistentvolumeclaims/a?fieldManager=one: {spec: {resources: null, storageClassName: fast}}
  empty-data-is-a-change-to-a-frozen-secret:
    - DELETE /api/v1/~/secrets/a
    - APPLY /api/v1/~/secrets/a?fieldManager=two: {apiVersion: v1, immutable: true, kind: Secret, metadata: {annotations: {note: one}, name: a}}
    - MERGE /api/v1/~/secrets/a?fieldManager=two: {data: {}}
  status-answer-shows-the-hidden-traffic-policy:
    - POST /api/v1/~/services?fieldManager=one: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{name: http, port: 80}], sessionAffinity: ClientIP}}
    - APPLY /api/v1/~/services/a?fieldManager=one&fieldValidation=Ignore&force=true: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {externalName: db.example.test, ports: [{name: http, port: 80}], type: ExternalName}}
    - STRATEGIC /api/v1/~/services/a/status?fieldManager=two&dryRun=All: {apiVersion: v1, kind: Service, metadata: {name: a}, status: {conditions: [{lastTransitionTime: "2020-01-01T00:00:00Z", message: set, reason: Set, status: "True", type: Ready}]}}
  empty-requests-show-in-a-claims-diff:
    - POST /api/v1/~/persistentvolumeclaims?fieldManager=one: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {labels: {example.test/team: a, tier: db}, name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1Gi"}}}}
    - MERGE /api/v1/~/persistentvolumeclaims/a?fieldManager=one: {metadata: {labels: {example.test/team: a, tier: db}}, spec: {resources: {requests: {storage: null}}, volumeMode: Filesystem}}
  status-is-applied-to-an-absent-service:
    - STRATEGIC /api/v1/~/services/a?fieldManager=one: {metadata: {finalizers: [example.test/hold]}, spec: {internalTrafficPolicy: Local, publishNotReadyAddresses: true, selector: null}}
    - APPLY /api/v1/~/services/a/status?fieldManager=one: {apiVersion: v1, kind: Service, metadata: {name: a}, status: {conditions: [{lastTransitionTime: "2020-01-01T00:00:00Z", message: set, reason: Set, status: "True", type: Ready}]}}
  empty-binary-data-is-a-change-to-a-frozen-config-map:
    - POST /api/v1/~/configmaps?fieldManager=one: {apiVersion: v1, kind: ConfigMap, metadata: {finalizers: [example.test/hold], name: a}}
    - STRATEGIC /api/v1/~/configmaps/a?fieldManager=two: {data: {c.conf: "x=y\n"}, immutable: true, metadata: {annotations: {note: one}}}
    - APPLY /api/v1/~/configmaps/a?fieldManager=one&force=false: {apiVersion: v1, binaryData: {}, kind: ConfigMap, metadata: {name: a, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: owner-uid}]}}
  empty-selector-makes-a-generation:
    - APPLY /apis/networking.k8s.io/v1/~/networkpolicies/a?fieldManager=two&force=false: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {labels: {example.test/team: a, tier: db}, name: a}, spec: {podSelector: {}}}
    - MERGE /apis/networking.k8s.io/v1/~/networkpolicies/a?fieldManager=two: {spec: {podSelector: {matchLabels: {app: null}}}}
  stored-item-without-its-key-drops-managed-fields:
    - APPLY /api/v1/~/serviceaccounts/a?fieldManager=two&fieldValidation=Strict&force=true: {apiVersion: v1, kind: ServiceAccount, metadata: {finalizers: [example.test/hold], labels: {tier: web}, name: a}, secrets: [{name: "", namespace: other}]}
    - JSONPATCH /api/v1/~/serviceaccounts/a?fieldManager=one: [{op: remove, path: "/metadata/finalizers", value: [example.test/hold]}]
  empty-data-is-no-change-to-a-frozen-config-map:
    - POST /api/v1/~/configmaps: {metadata: {name: a}, immutable: true}
    - MERGE /api/v1/~/configmaps/a: {data: {}}
  first-class-is-left-out-of-a-claims-diff:
    - POST /api/v1/~/persistentvolumeclaims: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    - STRATEGIC /api/v1/~/persistentvolumeclaims/a: {spec: {resources: null, storageClassName: fast}}
