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
  prunes-and-warns:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, l: {type: array, items: {type: object, properties: {b: {type: string}}}}, m: {type: object, additionalProperties: {type: object, properties: {c: {type: string}}}}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {name: w, zz: 1}, top: 1, spec: {a: x, z: 1, l: [{b: x, y1: 1}], m: {k: {c: x, d: 1}}}}
  strict-refuses-unknown-fields:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?fieldValidation=Strict: {<<: *widget, metadata: {name: w, zz: 1}, spec: {z: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets?fieldValidation=Ignore: {<<: *widget, spec: {z: 1}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/w: {<<: *widget, spec: {z: 1}}
  preserves-where-asked:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: object, properties: {b: {type: string}}}, any: {type: object, additionalProperties: true}}, x-kubernetes-preserve-unknown-fields: true}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {z: {deep: [1, null]}, a: {b: x, c: 1}, any: {k: {gone: 1}, v: 2}, none: null}}
  defaults:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer, default: 1}, o: {type: object, properties: {b: {type: string, default: x}}, default: {}}, l: {type: array, items: {type: object, properties: {c: {type: boolean, default: true}}}}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {l: [{}, {c: false}]}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {a: null}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, metadata: {name: x}}
  nulls:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, b: {type: string, nullable: true, default: x}, c: {type: string, default: x}, l: {type: array, items: {type: string}}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: null, b: null, c: null}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {l: [null]}}
  defaults-on-read:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, gone: {type: string}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {a: x, gone: x}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {}
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, b: {type: integer, default: 7}}}}}
      quiet: true
    - SLEEP 1s
    - GET /apis/$ns.example.test/v1/~/widgets/w
    - GET /apis/$ns.example.test/v1/~/widgets
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {a: z}}
  types:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {i: {type: integer, format: int32}, s: {type: string}, b: {type: boolean}, f: {type: number}, l: {type: array, items: {type: integer}}, d: {type: string, format: date}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {i: 1.5}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {i: "1"}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {i: 1099511627776, f: 2}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {s: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {b: {}}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {l: [1, a]}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {l: {}}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {d: 3}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: []}
  required:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, b: {type: string}}, required: [b, a]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {}}
  enums:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {s: {type: string, enum: [a, b], nullable: true}, i: {type: integer, enum: [1, 2]}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {s: c}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {i: 3}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {s: null}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {s: 1}}
  numbers:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {i: {type: integer, minimum: 1, maximum: 10, exclusiveMaximum: true, multipleOf: 2}, f: {type: number, minimum: 0.5, maximum: 10000000, multipleOf: 0.5}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {i: 0}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {i: 10}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {i: 11}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {f: 0.3}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {f: 20000000.5}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {f: 2}}
  strings:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, minLength: 2, maxLength: 3, pattern: '^\w+$'}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: a}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: abcd}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: "éé"}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: abc}
  sizes:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {l: {type: array, items: {type: integer}, minItems: 1, maxItems: 2}, m: {type: object, additionalProperties: {type: integer}, minProperties: 1, maxProperties: 1}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {l: []}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {l: [1, 2, 3]}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {m: {}}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {m: {a: 1, b: 2}}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {m: {a.b: x}}}
  format-date-time:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: date-time}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: ["2020-01-02T03:04:05Z", "2020-01-02t03:04:05.5+01:00", "2020-01-02", "2020-13-02T03:04:05Z", "2020-01-02T24:04:05Z", "2020-01-02T03:04:05", ""]}
  format-date:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: date}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: ["2020-02-29", "2021-02-29", "20200101", "2020-1-2"]}
  format-duration:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: duration}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [1h30m, "0", 1.5s, 3 days, 1w, "5", soon, -1m, 2 parsecs]}
  format-uuid:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: uuid}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [123e4567-e89b-12d3-a456-426614174000, 123E4567E89B12D3A456426614174000, abc]}
  format-ipv4:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: ipv4}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [10.0.0.1, 010.0.0.1, 256.0.0.1, "::1", "::ffff:10.0.0.1", 10.0.1]}
  format-ipv6:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: ipv6}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: ["::1", 10.0.0.1, "fe80::1%eth0", "1::2::3"]}
  format-cidr:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: cidr}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [10.0.0.1/8, 10.0.0.0/33, "::/0", 10.0.0.0]}
  format-hostname:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: hostname}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [a, a.example.test, -a.test, a_b.test, a.b, a.b1, a-b, ab-c, "a.test.", 10.0.0.1]}
  format-email:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: email}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [a@example.test, A <a@example.test>, a@b, a, "@b", a b@c]}
  format-uri:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: uri}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: ["https://example.test/a?b", /a, a, "a:b", "", "http://a b/"]}
  format-byte:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: byte}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [aGk=, aGk, "", "a b="]}
  format-mac:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: mac}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: ["00:11:22:aa:bb:cc", 0011.22aa.bbcc, "00:11:22"]}
  format-hexcolor:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: hexcolor}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: ["#fff", abcdef, "#ffff"]}
  format-isbn:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: isbn}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: ["0321751043", 978-0321751041, "0321751044"]}
  format-k8s-short-name:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: k8s-short-name}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [a, A, a.b]}
  format-k8s-long-name:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, items: {type: string, format: k8s-long-name}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [a.b, A]}
  alternatives:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {one: {type: object, properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {required: [b]}]}, any: {type: integer, anyOf: [{minimum: 5}, {maximum: 1}]}, all: {type: integer, allOf: [{minimum: 5}, {maximum: 9}]}, none: {type: string, not: {enum: [x]}}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {one: {}}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {one: {a: x, b: x}}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {any: 3}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {all: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {none: x}}
  int-or-string:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {x-kubernetes-int-or-string: true}, q: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^\d+m$'}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: 1, q: 5m}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: true}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {q: 1.5}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {q: x}}
  list-types:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {s: {type: array, items: {type: string}, x-kubernetes-list-type: set}, m: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, p], items: {type: object, properties: {k: {type: string}, p: {type: integer, default: 1}}, required: [k]}}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {s: [a, b, a, a, b]}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {m: [{k: a}, {k: a, p: 2}, {k: a, p: 1}]}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {m: [{}]}}
  embedded-resources:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {metadata: {name: a/b, labels: {"-": x}}}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {apiVersion: a/b/c, kind: a b}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {apiVersion: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {apiVersion: v1, kind: A, metadata: {zz: 1, name: a, creationTimestamp: null}, data: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {apiVersion: v1, kind: A, metadata: {labels: 1}}}
  wrong-kind-or-name:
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
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, kind: Other}
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {name: A_b}}
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {}}
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {name: w, labels: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets: {metadata: {name: w}}
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, apiVersion: $ns.example.test/v2}
  name-follows-the-schema:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 3}}}}, x-kubernetes-validations: [{rule: self.metadata.name != 'bad'}]}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {name: long}}
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {name: bad}}
  finalizer-without-a-domain-warns:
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
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, metadata: {name: w, finalizers: [hold]}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {metadata: {labels: {a: b}}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {metadata: {finalizers: null}}
  generation-without-status:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, x-kubernetes-preserve-unknown-fields: true}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, status: {a: 1}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {status: {a: 2}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {metadata: {labels: {a: b}}}
    - GET /apis/$ns.example.test/v1/~/widgets/w/status
  status-subresource:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              subresources: {status: {}}
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer}, status: {type: object, properties: {a: {type: integer, minimum: 1}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: 1, status: {a: 1}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w/status: {metadata: {labels: {a: b}}, spec: 2, status: {a: 2}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: 3, status: {a: 3}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w/status: {status: {a: 0}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w/status: {status: null}
  update-needs-a-resource-version:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: 1}
    - PUT /apis/$ns.example.test/v1/~/widgets/w: {<<: *widget, spec: 2}
    - STRATEGIC /apis/$ns.example.test/v1/~/widgets/w: {spec: 2}
  scale:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size, labelSelectorPath: .status.pods}}
              schema:
                openAPIV3Schema:
                  {type: object, x-kubernetes-preserve-unknown-fields: true}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {size: 2}, status: {size: 1, pods: a=b}}
    - GET /apis/$ns.example.test/v1/~/widgets/w/scale
    - MERGE /apis/$ns.example.test/v1/~/widgets/w/scale: {spec: {replicas: 5}}
    - GET /apis/$ns.example.test/v1/~/widgets/w
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {size: -1}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {size: many}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {size: null}}
    - GET /apis/$ns.example.test/v1/~/widgets/w/scale
  ratcheting:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, b: {type: string}, l: {type: array, items: {type: string}}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {a: long, l: [long]}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {}
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string, maxLength: 2}, b: {type: string}, l: {type: array, items: {type: string, maxLength: 2}}}}}}
      quiet: true
    - SLEEP 1s
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {b: x}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {a: longer}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {l: [long, ok]}}
  ratcheted-rules-warn:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {a: 1}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {}
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer, x-kubernetes-validations: [{rule: self > 5}]}, b: {type: integer}}}}}
      quiet: true
    - SLEEP 1s
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {b: 1}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {a: 2}}
  rule-messages:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: self.a > 1}, {rule: self.a > 2, message: too small, fieldPath: .a, reason: FieldValueForbidden}, {rule: self.a > 3, messageExpression: "'a is %d'.format([self.a])", fieldPath: ".m['x.y']"}, {rule: self.a > 4, reason: FieldValueRequired}, {rule: self.a > 5, reason: FieldValueDuplicate}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {}}
  rules-wait-for-sound-values:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer, maximum: 5}}, required: [a], x-kubernetes-validations: [{rule: self.a < 3}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: 9}}
  transition-rules:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: immutable}]}, b: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf.orValue(5), optionalOldSelf: true}]}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {b: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {b: 6}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {a: x}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {a: z}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {b: 5}}
  transition-rules-in-map-lists:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, maxItems: 5, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object, properties: {k: {type: integer}, v: {type: integer}}, required: [k], x-kubernetes-validations: [{rule: self.v >= oldSelf.v}]}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: [{k: 1, v: 5}, {k: 2, v: 1}]}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: [{k: 2, v: 2}, {k: 3, v: 0}, {k: 1, v: 4}]}
  sets-compare-without-order:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, maxItems: 5, x-kubernetes-list-type: set, items: {type: integer}, x-kubernetes-validations: [{rule: self == oldSelf}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: [1, 2]}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: [2, 1]}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: [2, 3]}
  rule-errors:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: integer}}, x: {x-kubernetes-int-or-string: true}}, x-kubernetes-validations: [{rule: 1 / self.a == 1}, {rule: "self.l[3] == 1"}, {rule: self.x > 1}, {rule: self.a - 9223372036854775807 - 2 < 0}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: 0, l: [], x: a}}
  rule-values:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {x-y: {type: integer}, namespace: {type: string}, d: {type: string, format: duration}, t: {type: string, format: date-time}, f: {type: number}, x: {x-kubernetes-int-or-string: true}, none: {type: string, nullable: true}}, x-kubernetes-validations: [{rule: self.x__dash__y != 1}, {rule: self.__namespace__ != 'a'}, {rule: self.d < duration('1m')}, {rule: self.t.getFullYear() != 2020}, {rule: self.f / 2.0 != 1.5}, {rule: type(self.x) == int}, {rule: has(self.none)}, {rule: self.?none.orValue('z') != 'z'}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {x-y: 1, namespace: a, d: 1h, t: "2020-01-02T03:04:05Z", f: 3, x: a, none: null}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {x-y: 2, namespace: b, d: 1s, t: "2021-01-02T03:04:05Z", f: 1.5, x: 1, none: a}}
  rule-libraries:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      quiet: true
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  type: object
                  x-kubernetes-validations:
                    - rule: "!(quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('1500m').add(1).asApproximateFloat() == 2.5)"
                    - rule: "!(url('https://example.test:8/a?b=c').getHost() == 'example.test:8' && !isURL('a'))"
                    - rule: "!(cidr('10.0.0.0/8').containsIP(ip('10.1.1.1')) && ip('::1').family() == 6)"
                    - rule: "!('a,b'.split(',')[1] == 'b' && 'a'.upperAscii() == 'A' && 'héllo'.size() == 5 && ' a '.trim().charAt(0) == 'a')"
                    - rule: "!([1, 2].sum() == 3 && [1, 2].isSorted() && [3, 1].min() == 1 && [1, 2].indexOf(2) == 1)"
                    - rule: "!(sets.contains([1, 2], [1]) && 'a1b22'.findAll('[0-9]+') == ['1', '22'])"
                    - rule: "!({'a': 1}.all(k, v, k == 'a' && v == 1) && [5].transformList(i, v, i + v) == [5])"
                    - rule: "!([1, 2, 3].filter(x, x > 1).map(x, x * 2) == [4, 6] && [1, 2].exists_one(x, x == 1))"
                    - rule: "!(!format.dns1123Label().validate('a').hasValue() && semver('1.2.3').minor() == 2)"
                    - rule: "!(optional.of(1).optMap(x, x + 1).value() == 2 && {'a': 1}[?'b'].or(optional.of(3)).value() == 3)"
                    - rule: "!(int('12') == 12 && string(1.5) == '1.5' && double(1) == 1.0 && string(true) == 'true' && 1 < 1.5)"
                    - rule: "!(timestamp('2020-01-01T00:00:00Z') + duration('1h') > timestamp('2020-01-01T00:30:00Z'))"
                    - rule: "!('a' in ['a'] && 'k' in {'k': 1} && (1 / 0 == 1 || true) && 7 % 4 == 3 && -(1 + 1) == -2)"
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: *widget
  several-versions:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      quiet: true
      set:
        spec:
          versions:
            - {<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {a: {type: string}, old: {type: string, default: x}}}}}}}
            - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {a: {type: string}, new: {type: string, default: z}}}}}}}
            - {<<: *v1, name: v3, served: false, storage: false}
    - *established
    - POST /apis/$ns.example.test/v2/~/widgets: {<<: *widget, apiVersion: $ns.example.test/v2, spec: {a: x}}
    - GET /apis/$ns.example.test/v1/~/widgets/w
    - GET /apis/$ns.example.test/v2/~/widgets
    - MERGE /apis/$ns.example.test/v2/~/widgets/w: {spec: {a: z}}
    - GET /apis/$ns.example.test/v3/~/widgets/w
  deprecated-versions:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      quiet: true
      set:
        spec:
          versions:
            - {<<: *v1, deprecated: true}
            - {<<: *v1, name: v1beta1, storage: false, deprecated: true, deprecationWarning: move on}
            - {<<: *v1, name: v2, storage: false}
            - {<<: *v1, name: v3, storage: false, deprecated: true}
    - *established
    - GET /apis/$ns.example.test/v1/~/widgets/w
    - GET /apis/$ns.example.test/v1beta1/~/widgets/w
    - GET /apis/$ns.example.test/v3/~/widgets/w
  conversion-webhook-without-a-service:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      quiet: true
      set:
        spec:
          versions: [*v1, {<<: *v1, name: v2, storage: false}]
          conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: absent, namespace: $ns, path: /convert}}}}
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {a: 1}}
    - GET /apis/$ns.example.test/v2/~/widgets/w
    - POST /apis/$ns.example.test/v2/~/widgets: {apiVersion: $ns.example.test/v2, kind: Widget, metadata: {name: x}}
    - DELETE /apis/$ns.example.test/v1/~/widgets/w
  default-table:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: 1}
    - GET /apis/$ns.example.test/v1/~/widgets:
      accept: table
  printer-columns:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      quiet: true
      set:
        spec:
          versions:
            - <<: *v1
              additionalPrinterColumns:
                - {name: Ready, type: string, jsonPath: '.spec.l[?(@.type=="Ready")].status', description: whether}
                - {name: Size, type: integer, jsonPath: .spec.f, priority: 1, format: int32}
                - {name: Ratio, type: number, jsonPath: .spec.f}
                - {name: Flag, type: boolean, jsonPath: .spec.b}
                - {name: Mistyped, type: integer, jsonPath: .spec.b}
                - {name: Text, type: string, jsonPath: .spec.f}
                - {name: List, type: string, jsonPath: .spec.l}
                - {name: Each, type: string, jsonPath: ".spec.l[*].type"}
                - {name: Last, type: string, jsonPath: ".spec.l[-1].type"}
                - {name: Dotted, type: string, jsonPath: '.spec.a\.b'}
                - {name: Deep, type: string, jsonPath: ..status}
                - {name: Absent, type: string, jsonPath: .spec.z}
                - {name: "Null", type: string, jsonPath: .spec.none}
                - {name: Bad date, type: date, jsonPath: ".spec.l[0].type"}
                - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {f: 2.5, b: true, a.b: c, none: null, l: [{type: Other}, {type: Ready, status: "True"}]}}
    - GET /apis/$ns.example.test/v1/~/widgets/w:
      accept: table
  selectable-fields:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              selectableFields: [{jsonPath: .spec.a}, {jsonPath: .spec.i}]
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, i: {type: integer}, b: {type: string}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {a: x, i: 1}}
    - GET /apis/$ns.example.test/v1/~/widgets?fieldSelector=spec.a%3Dx,spec.i%3D1
    - GET /apis/$ns.example.test/v1/~/widgets?fieldSelector=spec.a%3D
    - GET /apis/$ns.example.test/v1/~/widgets?fieldSelector=spec.b%3Dx
  apply-merges-by-the-schema:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {m: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object, properties: {k: {type: string}, v: {type: integer, default: 1}}, required: [k]}}, s: {type: array, x-kubernetes-list-type: set, items: {type: string}}, l: {type: array, items: {type: string}}}}}}
      quiet: true
    - *established
    - APPLY /apis/$ns.example.test/v1/~/widgets/w?fieldManager=one: {<<: *widget, spec: {m: [{k: a}], s: [a], l: [a]}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/w?fieldManager=two: {<<: *widget, spec: {m: [{k: b}], s: [b]}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/w?fieldManager=two: {<<: *widget, spec: {l: [b]}}
  outside-namespaces:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set: {spec: {scope: Cluster}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/widgets: {<<: *widget, metadata: {generateName: w-, namespace: $ns}}
    - GET /apis/$ns.example.test/v1/~/widgets
    - DELETE /apis/$ns.example.test/v1/widgets
  closed-objects:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, additionalProperties: false}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: 1}}
  defaults-in-maps-and-lists:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {m: {type: object, additionalProperties: {type: object, properties: {a: {type: integer, default: 1}}, default: {}}}, l: {type: array, items: {type: string, default: x}}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {m: {k: {}, none: null}, l: [null, a]}}
  status-is-checked-whole:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              subresources: {status: {}}
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer, default: 1}, status: {type: object, properties: {a: {type: integer}, l: {type: array, x-kubernetes-list-type: set, items: {type: integer}}}, required: [a], default: {a: 0}}}, x-kubernetes-validations: [{rule: "!has(self.status) || self.status.a <= self.spec", fieldPath: .status.a}]}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: *widget
    - MERGE /apis/$ns.example.test/v1/~/widgets/w/status: {status: {a: 2}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w/status: {status: {a: null}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w/status: {status: {l: [1, 1]}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/w/status: {<<: *widget, spec: 5, status: {a: 1, l: [1]}}
  apply-checks-types-first:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: integer}, s: {type: array, x-kubernetes-list-type: set, items: {type: string}}}}}}
      quiet: true
    - *established
    - APPLY /apis/$ns.example.test/v1/~/widgets/w: {<<: *widget, spec: {a: x}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/w: {<<: *widget, spec: {s: [a, a]}}
    - APPLY /apis/$ns.example.test/v1/~/widgets/w: {<<: *widget, spec: {a: null}}
  metadata-is-checked-on-update:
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
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {metadata: {labels: {a: "b c"}}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {metadata: {finalizers: ["a b"]}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {kind: Other}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {apiVersion: v1}
  large-numbers:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {i: {type: integer, format: int64, maximum: 100}, f: {type: number, exclusiveMinimum: true, minimum: 0}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: '{"apiVersion": "$ns.example.test/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"i": 1.0, "f": 1e21}}'
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: '{"apiVersion": "$ns.example.test/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"i": 9223372036854775807}}'
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {f: 0}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {f: -0.00001}}
  enums-of-objects:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, enum: [{a: 1}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: 1}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: 2}}
  unusable-message-expressions:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}}, x-kubernetes-validations: [{rule: "false", message: fallback, messageExpression: self.a}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: " "}}
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {a: "b\nc"}}
  rules-in-lists-and-maps:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: array, maxItems: 3, items: {type: object, maxProperties: 3, additionalProperties: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: "self.lowerAscii() == self"}]}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: [{a: b}, {k: B}]}
  rule-function-errors:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: int(self) > 0}, {rule: "self.substring(5) == ''"}, {rule: quantity(self).isInteger()}, {rule: "url(self).getHost() == ''"}, {rule: "ip(self).family() == 4"}, {rule: double(self) > 0.0}, {rule: duration(self) > duration('1s')}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: x}
  rule-conversions:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {d: {type: string, format: duration}, t: {type: string, format: date-time}, b: {type: string, format: byte, maxLength: 8}}, x-kubernetes-validations: [{rule: "false", messageExpression: "'%s %s %d %s %.1f %s'.format([string(self.d), string(self.t), size(self.b), [1, 2], 2.5, string(100.0)])"}]}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets?dryRun=All: {<<: *widget, spec: {d: 90s, t: "2020-01-02T03:04:05Z", b: aGk=}}
  whole-object-is-unchanged:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}}}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: {}}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {}
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: object, properties: {a: {type: string}, b: {type: string}}, required: [a]}}}
      quiet: true
    - SLEEP 1s
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {metadata: {labels: {a: b}}}
    - MERGE /apis/$ns.example.test/v1/~/widgets/w: {spec: {b: x}}
  storage-version-changes:
    - POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions: *crd
      set:
        spec:
          versions:
            - <<: *v1
              schema:
                openAPIV3Schema:
                  {type: object, properties: {spec: {type: integer}}}
      quiet: true
    - *established
    - POST /apis/$ns.example.test/v1/~/widgets: {<<: *widget, spec: 1}
    - MERGE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.$ns.example.test: {spec: {versions: [{<<: *v1, storage: false}, {<<: *v1, name: v2}]}}
      quiet: true
    - SLEEP 1s
    - GET /apis/$ns.example.test/v2/~/widgets/w
    - MERGE /apis/$ns.example.test/v2/~/widgets/w: {}
    - APPLY /apis/$ns.example.test/v2/~/widgets/w: {<<: *widget, apiVersion: $ns.example.test/v2, spec: 2}
