# What definitions and APIServices add to the API, and the generic machinery on custom resources.
define:
  - &version
    name: v1
    served: true
    storage: true
    subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
    selectableFields: [{jsonPath: .spec.colour}]
    schema:
      openAPIV3Schema:
        type: object
        description: A widget.
        properties:
          status: {type: object, properties: {size: {type: integer}}}
          spec:
            type: object
            properties:
              size: {type: integer, default: 1, minimum: 0}
              colour: {type: string, description: Its colour., oneOf: [{pattern: ".*"}]}
              port: {x-kubernetes-int-or-string: true}
              maybe: {type: array, nullable: true, items: {type: string}}
              open: {type: object, x-kubernetes-preserve-unknown-fields: true}
              inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              nested: {type: object, properties: {a: {type: string}, b: {type: string}}}
  - &definition
    metadata: {name: widgets.$ns.example.test}
    spec:
      group: $ns.example.test
      scope: Namespaced
      names: {plural: widgets, kind: Widget, shortNames: [wd], categories: [things]}
      versions: [*version]
  - &established
    GET /apis/$ns.example.test/v1:
    until: 200
    quiet: true
  - &defined
    - {POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *definition, quiet: true}
    - *established
  - &widget {apiVersion: $ns.example.test/v1, kind: Widget, metadata: {name: a}}
  - &applied {APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {size: 2}}, quiet: true}
  - &aggregated "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
behaviours:
  discovery-of-a-definition:
    - *defined
    - GET /apis/$ns.example.test/v1
    - GET /apis/$ns.example.test
    - GET /apis/$ns.example.test/v2
  versions-by-precedence:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *definition
      set:
        spec:
          versions:
            - &plain {name: v1alpha1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
            - {<<: *plain, name: other}
            - {<<: *plain, name: v2beta1}
            - {<<: *plain, name: v1, storage: true}
            - {<<: *plain, name: v10, served: false}
            - {<<: *plain, name: v2}
      quiet: true
    - *established
    - SLEEP 1s
    - GET /apis/$ns.example.test
    - GET /apis/$ns.example.test/v10/widgets
  openapi-of-a-definition:
    - *defined
    - {GET /openapi/v3/apis/$ns.example.test/v1: , until: 200}
  wrong-requests:
    - *defined
    - *applied
    - GET /apis/$ns.example.test/v1/widgets/a
    - GET /apis/$ns.example.test/v1/~/gadgets
    - GET /apis/$ns.example.test/v1/~/widgets/a/other
    - GET /apis/$ns.example.test/v1/~/widgets/b
    - POST /apis/$ns.example.test/v1/widgets: *widget
    - PUT /apis/$ns.example.test/v1/~/widgets: *widget
    - DELETE /apis/$ns.example.test/v1/~/widgets/a/status
    - STRATEGIC /apis/$ns.example.test/v1/~/widgets/a: {}
    - {PUT /apis/$ns.example.test/v1/~/widgets/a: *widget, type: text/plain}
    - {GET /apis/$ns.example.test/v1/~/widgets/a: , accept: text/html}
    - GET /apis/$ns.example.test/v1/~/widgets?fieldSelector=spec.size=1
  status-sent-in-place-of-a-resource:
    - *defined
    - {GET /apis/$ns.example.test/v1/~/widgets/a: , as: absent}
    - PUT /apis/$ns.example.test/v1/~/widgets/a: ${absent}
  wrong-bodies:
    - *defined
    - *applied
    - PUT /apis/$ns.example.test/v1/~/widgets/a: {metadata: {name: a}}
    - PUT /apis/$ns.example.test/v1/~/widgets/a: {kind: Widget, metadata: {name: a}}
    - PUT /apis/$ns.example.test/v1/~/widgets/a: '{"kind":'
    - PUT /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, metadata: {name: a, labels: {a: 1}}}
    - PUT /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, metadata: {name: a, uid: other}}
    - PUT /apis/$ns.example.test/v1/~/widgets/b: {<<: *widget, metadata: {name: b}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {size: text}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {unknown: 1}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {port: [1]}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/a: {metadata: {nick: x}, spec: {unknown: 1}}
  lists-and-deletions:
    - *defined
    - GET /apis/$ns.example.test/v1/~/widgets
    - *applied
    - {APPLY /apis/$ns.example.test/v1/~/widgets/b: {<<: *widget, metadata: {name: b}}, quiet: true}
    - GET /apis/$ns.example.test/v1/widgets?limit=1
    - DELETE /apis/$ns.example.test/v1/~/widgets/a
    - DELETE /apis/$ns.example.test/v1/~/widgets
  watch-list:
    - *defined
    - *applied
    - {GET /apis/$ns.example.test/v1/~/widgets: , quiet: true}
    - SLEEP 1s
    - {GET /apis/$ns.example.test/v1/~/widgets?watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true: , events: 2}
  ownership-of-open-values:
    - *defined
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {open: {map: {a: 1, b: [1]}, list: [{a: 1}], none: null}, port: 80}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/a: {spec: {open: {map: text, list: {now: map}}}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {open: {map: {a: 1}}}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {inner: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b}}, spec: {}}}}
  apply-empties-a-struct:
    - *defined
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {nested: {a: x}}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {nested: {}}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {colour: red}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: *widget
  apply-keeps-nulls:
    - *defined
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {nested: {a: null}}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: {size: null, maybe: null}, status: null}
    - APPLY /apis/$ns.example.test/v1/~/widgets/a: {<<: *widget, spec: null}
  a-watch-from-before-the-definition-has-expired:
    - *defined
    - *applied
    - {GET /apis/$ns.example.test/v1/~/widgets: , quiet: true}
    - SLEEP 1s
    - {GET /apis/$ns.example.test/v1/~/widgets?watch=true&resourceVersion=1: , events: 1}
  more-wrong-methods:
    - *defined
    - *applied
    - PUT /apis/$ns.example.test/v1/~/widgets/a/scale: {metadata: {name: b}}
    - POST /apis/$ns.example.test/v1/~/widgets/a/status: *widget
    - MERGE /apis/$ns.example.test/v1/~/widgets: {}
    - DELETE /apis/$ns.example.test/v1/widgets
    - {PATCH /apis/$ns.example.test/v1/~/widgets/a: {}, type: application/json}
  ownership-through-subresources:
    - *defined
    - *applied
    - APPLY /apis/$ns.example.test/v1/~/widgets/a/status?fieldManager=reporter: {<<: *widget, metadata: {name: a, labels: {a: b}}, spec: {size: 5}, status: {size: 1}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/a/scale?fieldManager=scaler: {spec: {replicas: 3}}
    - GET /apis/$ns.example.test/v1/~/widgets/a
    - MERGE /apis/$ns.example.test/v1/~/widgets/a/scale: {spec: {replicas: -1}}
    - {GET /apis/$ns.example.test/v1/~/widgets/a/scale: , accept: table}
  a-service-that-is-not-there:
    alone: true
    steps:
      - POST /apis/apiregistration.k8s.io/v1/apiservices:
          metadata: {name: v1.$ns.example.test}
          spec: {group: $ns.example.test, version: v1, groupPriorityMinimum: 17900, versionPriority: 10, insecureSkipTLSVerify: true, service: {namespace: $ns, name: absent}}
        quiet: true
      - {GET /apis/apiregistration.k8s.io/v1/apiservices/v1.$ns.example.test: , until: {status.conditions.0.status: "False"}, quiet: true}
      - SLEEP 2s
      - GET /apis/$ns.example.test
      - GET /apis/$ns.example.test/v1
      - GET /apis/$ns.example.test/v1/things
      - GET /apis
      - {GET /apis: , accept: *aggregated}
      - GET /openapi/v3/apis/$ns.example.test/v1
  aggregated-discovery-of-a-definition:
    alone: true
    steps:
      - *defined
      - SLEEP 2s
      - {GET /apis: , accept: *aggregated}
