define:
  - &v1 {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  - &crd
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.$ns.example.test}
    spec: {group: $ns.example.test, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [*v1]}
  - &established
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test:
      until: {status.conditions.type=Established.status: "True"}
      quiet: true
  - &widget {apiVersion: $ns.example.test/v1, kind: Widget, metadata: {name: w}}
behaviours:
  defaults-and-status:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
    - *established
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {spec: {names: {shortNames: [wg], categories: [toys]}}}
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test:
      until: {status.acceptedNames.shortNames.0: wg}
  empty:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: $ns}}
  name-must-match:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {metadata: {name: other.$ns.example.test}}
  group-needs-a-dot:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {metadata: {name: widgets.$ns}, spec: {group: $ns}}
  bad-scope:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {scope: Global}}
  bad-names:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {names: {singular: A, kind: a_b, listKind: a_b, shortNames: [1x], categories: [B]}}}
  storage-versions:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {versions: [{<<: *v1, storage: false}]}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {versions: [*v1, {<<: *v1, name: v2}]}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {versions: []}}
  duplicate-versions:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {versions: [*v1, {<<: *v1, storage: false, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {a: {type: array, items: {type: string}}}}}}]}}
  bad-version-name:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {versions: [{<<: *v1, name: V1}]}}
  schema-is-required:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {versions: [{name: v1, served: true, storage: true}]}}
  preserve-unknown-fields-is-refused:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {preserveUnknownFields: true}}
  protected-groups:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {metadata: {name: widgets.$ns.k8s.io}, spec: {group: $ns.k8s.io}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {metadata: {name: widgets.$ns.k8s.io, annotations: {api-approved.kubernetes.io: sure}}, spec: {group: $ns.k8s.io}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set: {metadata: {name: widgets.$ns.k8s.io, annotations: {api-approved.kubernetes.io: "unapproved, a test"}}, spec: {group: $ns.k8s.io}}
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.k8s.io:
      until: {status.conditions.type=Established.status: "True", status.conditions.#: 3}
      unordered: [status.conditions]
  immutable-once-established:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
      quiet: true
    - *established
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {spec: {scope: Cluster, names: {kind: Other}}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {spec: {group: other.example.test, names: {plural: others}}}
  stored-version-must-stay:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
      quiet: true
    - *established
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {spec: {versions: [{<<: *v1, name: v2}]}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {spec: {versions: [{<<: *v1, storage: false}, {<<: *v1, name: v2}]}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test/status: {status: {storedVersions: [v2]}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {spec: {versions: [{<<: *v1, name: v2}]}}
  name-conflicts:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
      quiet: true
    - *established
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set: {metadata: {name: gadgets.$ns.example.test}, spec: {names: {plural: gadgets, shortNames: [widgets]}}}
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.$ns.example.test:
      until: {status.conditions.type=Established.status: "False"}
    - GET /apis/$ns.example.test/v1/~/gadgets
  deletion-waits-for-instances:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {name: w, finalizers: [example.test/hold]}}
      quiet: true
    - DELETE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test
    - GET /apis/$ns.example.test/v1/~/widgets/w:
      until: {metadata.deletionTimestamp: "*"}
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {name: x}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {metadata: {finalizers: null}}
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test:
      until: 404
  types-are-required:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {properties: {a: {}, b: {type: array}, c: {type: array, items: {}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: string}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: text}}}
  metadata-is-implicit:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {kind: {type: integer}, metadata: {type: object, properties: {labels: {type: object}}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {metadata: {type: object, properties: {name: {type: string, default: a}}}}}
  logic-stays-out-of-the-shape:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, anyOf: [{type: object, description: x, nullable: true, properties: {z: {default: 1}}}]}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, oneOf: [{properties: {z: {minimum: 1}}}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {x-kubernetes-int-or-string: true, anyOf: [{type: string}, {type: integer}]}}}
  unsupported-keywords:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, $ref: "#/a"}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, id: a, patternProperties: {a: {type: string}}, definitions: {a: {type: string}}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string}, uniqueItems: true}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: [{type: string}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: "null"}}}
  additional-properties:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}}, additionalProperties: {type: string}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}}, additionalProperties: false}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, additionalProperties: {type: string}, nullable: true}
  extensions-that-clash:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: false}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {x-kubernetes-int-or-string: true, x-kubernetes-preserve-unknown-fields: true}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, x-kubernetes-embedded-resource: true}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, x-kubernetes-map-type: fine}}}
  list-types:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, x-kubernetes-list-type: set, items: {type: object}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, z, k, o], items: {type: object, properties: {k: {type: string}, o: {type: object}}}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, x-kubernetes-list-type: bag}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, x-kubernetes-list-type: map, items: {type: string, nullable: true}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, x-kubernetes-list-map-keys: [k], items: {type: string}}}}
  defaults-must-be-valid:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer, default: x}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}}, default: {z: 1}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer, minimum: 3}}, default: {a: 1}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer, default: 1, x-kubernetes-validations: [{rule: self > 2}]}}}
  patterns-must-compile:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: "(a"}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: "^(?!a)"}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: "[a"}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: "*a"}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: "a**"}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: '(a)\1'}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: "a{1001}"}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: "[z-a]"}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, pattern: "(?<=a)b"}}}
  unknown-format-warns:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, format: colour}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer, format: int32}}}
  status-limits-the-root:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              subresources: {status: {}}
              schema:
                openAPIV3Schema:
                  {type: object, anyOf: [{required: [a]}]}
  scale-paths:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              subresources: {scale: {specReplicasPath: .status.a, statusReplicasPath: a, labelSelectorPath: .b}}
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              subresources: {scale: {specReplicasPath: "", statusReplicasPath: ""}}
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
  printer-columns:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              additionalPrinterColumns: [{name: "", type: "", jsonPath: ""}, {name: a, type: text, format: x, jsonPath: a}]
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
  selectable-fields:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              selectableFields: [{jsonPath: .spec.z}, {jsonPath: .spec.b}, {jsonPath: .spec.a}, {jsonPath: .spec.a}, {jsonPath: "spec"}, {jsonPath: ".spec['a']"}]
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, b: {type: object}}}}}
  deprecation-warning-needs-deprecation:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              deprecationWarning: old
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
  conversion-settings:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {conversion: {strategy: Webhook}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {conversion: {strategy: Magic}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {conversion: {strategy: None, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://example.test"}}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v3, v3], clientConfig: {url: "http://example.test?a"}}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b}}}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {}}}}}
  rule-syntax:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer, x-kubernetes-validations: [{rule: "self +"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer, x-kubernetes-validations: [{rule: "self = 1"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer, x-kubernetes-validations: [{rule: "(self > 1"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer, x-kubernetes-validations: [{rule: "has(self)"}]}}}
  rule-types:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}, s: {type: string}}, x-kubernetes-validations: [{rule: self.b > 0}, {rule: self.a}, {rule: foo == 1}, {rule: self.a == 'x'}, {rule: self.s.nope()}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}, s: {type: string}}, x-kubernetes-validations: [{rule: has(self.b)}, {rule: self.a.b}, {rule: self.s + 1 > 2}, {rule: self.a && true}, {rule: self.a.size() > 1}]}}}
  rule-fields:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: " "}, {rule: "true", message: "a\nb"}, {rule: "true", reason: X}, {rule: "true", fieldPath: .z}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: "true", messageExpression: self.a}, {rule: "true", messageExpression: self.z}, {rule: "true", optionalOldSelf: true}]}}}
  transition-rules-need-pairs:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, maxItems: 3, items: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}}
  rule-cost:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string}, x-kubernetes-validations: [{rule: "self.all(x, x.contains('a'))"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: integer}, x-kubernetes-validations: [{rule: "self.all(x, x > 1 && x < 5)"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, maxItems: 5000, items: {type: integer}, x-kubernetes-validations: [{rule: "self.all(x, self.exists_one(y, x == y))"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, maxItems: 100, items: {type: string, x-kubernetes-validations: [{rule: "self.matches('^a$')"}]}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: object, properties: {name: {type: string}}}, x-kubernetes-validations: [{rule: "self.all(x, x.name.startsWith('a'))"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, additionalProperties: {type: string}, x-kubernetes-validations: [{rule: "self.all(k, self[k].matches('^[a-z]+$'))"}]}}}
  errors-name-the-version-when-schemas-differ:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {versions: [*v1, {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {a: {}}}}}]}}
  zero-values-are-dropped:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, description: "", nullable: false, required: [], properties: {a: {type: string, default: null, enum: [], title: t, example: {a: 1}, externalDocs: {url: u}, maxLength: 0}}}
  applied-twice:
    - APPLY /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: *crd
    - *established
    - APPLY /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: *crd
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test:
      accept: table
  update-needs-a-resource-version:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
      quiet: true
    - *established
    - PUT /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: *crd
  status-is-validated:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
      quiet: true
    - *established
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test/status: {status: {acceptedNames: {plural: A}}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {status: {storedVersions: [v9]}}
  names-are-granted-once-free:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object}}}
      quiet: true
    - *established
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set: {metadata: {name: gadgets.$ns.example.test}, spec: {names: {plural: gadgets}}}
      quiet: true
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.$ns.example.test:
      until: {status.conditions.type=Established.status: "False"}
    - DELETE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test:
      quiet: true
    - GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.$ns.example.test:
      until: {status.conditions.type=Established.status: "True"}
  rules-are-compiled-beside-other-errors:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer, x-kubernetes-validations: [{rule: self.x}]}, b: {type: array, items: {type: string}, uniqueItems: true}}}}}
  rules-see-only-typed-fields:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {x-kubernetes-preserve-unknown-fields: true}}, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: has(self.a)}, {rule: has(self.b)}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: "true"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, x-kubernetes-validations: [{rule: "has(self.metadata.labels)"}, {rule: self.kind != self.metadata.generateName}]}
  rule-overloads:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {s: {type: string}, f: {type: number}, l: {type: array, items: {type: integer}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: self.f == 1}, {rule: self.f * 2 > 1}, {rule: "'a' in self.l"}, {rule: "!self.s"}, {rule: "self.s ? true : false"}, {rule: "self.l['a'] == 1"}, {rule: "self.m[1] == 1"}, {rule: self.s.startsWith(1)}, {rule: self.l.matches('a')}]}}}
  rule-literals:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: "self.matches('(')"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: "[1, 'a'].size() == 2"}]}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: "duration('x') > duration('1s')"}]}}}
  rule-errors-on-later-lines:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: "self.a > 0 &&\n  self.b > 0 && self.c", message: m}]}}}
  nested-defaults-are-checked:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, enum: [a], default: b}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, additionalProperties: {type: integer, default: x}}}}
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}}, required: [a], default: {}}}}
  defaults-need-pruning:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {preserveUnknownFields: true, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {a: {type: integer, default: 1}}}}}]}}
  conversion-bundle-must-parse:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set: {spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {caBundle: Cg==, service: {name: a, namespace: b}}}}}}
  too-many-selectable-fields:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All: *crd
      set:
        spec:
          versions:
            - <<: *v1
              selectableFields: [{jsonPath: .spec.a}, {jsonPath: .spec.b}, {jsonPath: .spec.c}, {jsonPath: .spec.d}, {jsonPath: .spec.e}, {jsonPath: .spec.f}, {jsonPath: .spec.g}, {jsonPath: .spec.h}, {jsonPath: .spec.i}]
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, additionalProperties: {type: string}}}}
