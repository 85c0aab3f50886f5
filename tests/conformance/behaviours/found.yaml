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
    differs: a real server stores a new claim without its phase, so the first update moves its version even if it changes nothing
    steps:
      - POST /api/v1/~/persistentvolumeclaims: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
        as: made
      - PUT /api/v1/~/persistentvolumeclaims/a: ${made}
  external-name-keeps-a-hidden-traffic-policy:
    differs: a real server hides the field but keeps it in storage, so its owner loses it only at the next replacement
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
    differs: on a real server the first update moves the version even if it changes nothing
    steps:
      - APPLY /apis/batch/v1/~/jobs/a?fieldManager=two&force=false: {apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {podReplacementPolicy: Failed, template: {spec: {containers: [{image: 'example.test/app:1', name: app}], restartPolicy: Never}}}}
      - MERGE /apis/batch/v1/~/jobs/a?fieldManager=two: {spec: {suspend: null}}
  unreadable-object-is-reported-before-a-bad-apply:
    - APPLY /api/v1/~/serviceaccounts/a?fieldManager=two: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
    - STRATEGIC /api/v1/~/serviceaccounts/a?fieldManager=one: {secrets: [{name: null}]}
    - APPLY /api/v1/~/serviceaccounts/a?fieldManager=two&force=true: {apiVersion: v1, kind: ServiceAccount, metadata: {labels: 0, name: a}}
