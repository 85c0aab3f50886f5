# Merge patch, JSON patch and strategic merge patch.
define:
  - &settings {POST /api/v1/~/configmaps: {metadata: {name: a, finalizers: [example.test/a, example.test/b]}, data: {k: v, a.b: c}}, quiet: true}
  - &template
    POST /api/v1/~/podtemplates:
      metadata: {name: a}
      template:
        spec:
          volumes: [{name: v, emptyDir: {}}]
          tolerations: [{key: a, operator: Exists}]
          containers:
            - {name: c, image: i, args: [a, b], env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: C, value: "3"}], ports: [{containerPort: 80}]}
            - {name: d, image: i}
    quiet: true
behaviours:
  merge-adds-and-removes:
    - *settings
    - MERGE /api/v1/~/configmaps/a?fieldManager=other: {metadata: {labels: {l: v, gone: null}}, data: {k: null, m: w}}
    - MERGE /api/v1/~/configmaps/a: {data: null, metadata: {finalizers: [example.test/c]}}
  merge-replaces-lists:
    - *template
    - MERGE /api/v1/~/podtemplates/a: {template: {spec: {containers: [{name: e, image: j}]}}}
  merge-of-the-wrong-shape:
    - *settings
    - MERGE /api/v1/~/configmaps/a: '[]'
    - MERGE /api/v1/~/configmaps/a: '{"data":'
    - MERGE /api/v1/~/configmaps/a: 'text'
    - MERGE /api/v1/~/configmaps/a: ''
    - MERGE /api/v1/~/configmaps/b: 'text'
  operations:
    - *settings
    - JSONPATCH /api/v1/~/configmaps/a:
        - {op: test, path: /data/k, value: v}
        - {op: add, path: /metadata/labels, value: {}}
        - {op: add, path: /metadata/labels/example.test~1l, value: x}
        - {op: copy, from: /data/k, path: /data/copied}
        - {op: move, from: /data/a.b, path: /data/moved}
        - {op: replace, path: /data/k, value: w}
  operations-on-lists:
    - *settings
    - JSONPATCH /api/v1/~/configmaps/a: [{op: add, path: /metadata/finalizers/-, value: example.test/z}, {op: add, path: /metadata/finalizers/0, value: example.test/first}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: remove, path: /metadata/finalizers/-1}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: add, path: /metadata/finalizers/9, value: example.test/z}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: replace, path: /metadata/finalizers/3, value: example.test/z}]
  operations-that-fail:
    - *settings
    - JSONPATCH /api/v1/~/configmaps/a: [{op: test, path: /data/k, value: other}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: remove, path: /data/absent}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: add, path: /metadata/labels/a, value: b}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: invent, path: /data}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: add, value: b}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: move, from: /data/absent, path: /data/k}]
    - JSONPATCH /api/v1/~/configmaps/a: {op: add}
    - JSONPATCH /api/v1/~/configmaps/a: [1]
    - JSONPATCH /api/v1/~/configmaps/a: '[{'
  operations-on-absent-members:
    - *settings
    - JSONPATCH /api/v1/~/configmaps/a: [{op: replace, path: /data/absent, value: x}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: test, path: /data/none, value: null}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: add, path: /data/empty}]
    - JSONPATCH /api/v1/~/configmaps/a: [{op: copy, from: /data/none, path: /data/copied}]
  strategic-merges-by-key:
    - *template
    - STRATEGIC /api/v1/~/podtemplates/a?fieldManager=other:
        template: {spec: {containers: [{name: e, image: j}, {name: c, args: [z], env: [{name: D}, {name: B, value: null}], ports: [{containerPort: 80, protocol: UDP}]}]}}
  strategic-replaces-lists-without-keys:
    - *template
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {tolerations: [{key: b, operator: Exists}]}}}
  strategic-deletes-items:
    - *template
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {containers: [{name: d, $patch: delete}, {name: absent, $patch: delete}]}}}
  strategic-replaces-a-list:
    - *template
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {containers: [{$patch: replace}, {name: e, image: j}]}}}
  strategic-directives-on-maps:
    - *settings
    - STRATEGIC /api/v1/~/configmaps/a: {data: {$patch: replace, only: x}}
    - STRATEGIC /api/v1/~/configmaps/a: {data: {$patch: delete}}
    - STRATEGIC /api/v1/~/configmaps/a: {data: {$patch: replace, again: x}}
    - STRATEGIC /api/v1/~/configmaps/a: {metadata: {$patch: invent}}
  strategic-retains-keys:
    - *template
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {volumes: [{name: v, $retainKeys: [name, secret], secret: {secretName: s}}]}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {volumes: [{name: v, $retainKeys: [name], emptyDir: {}}]}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {volumes: [{name: v, $retainKeys: name}]}}}
  strategic-sets-order:
    - *template
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {$setElementOrder/containers: [{name: d}, {name: c}]}}}
    - STRATEGIC /api/v1/~/podtemplates/a:
        template: {spec: {containers: [{name: c, $setElementOrder/env: [{name: N}, {name: C}], env: [{name: N}, {name: A, $patch: delete}]}]}}
    - STRATEGIC /api/v1/~/podtemplates/a:
        template: {spec: {$setElementOrder/containers: [{name: c}, {name: d}], containers: [{name: d}, {name: c}]}}
  strategic-merges-plain-values:
    - *settings
    - STRATEGIC /api/v1/~/configmaps/a: {metadata: {finalizers: [example.test/c, example.test/b]}}
    - STRATEGIC /api/v1/~/configmaps/a: {metadata: {$deleteFromPrimitiveList/finalizers: [example.test/a]}}
    - STRATEGIC /api/v1/~/configmaps/a: {metadata: {$setElementOrder/finalizers: [example.test/b, example.test/c]}}
  strategic-of-the-wrong-shape:
    - *template
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {containers: [{image: j}]}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {containers: [{name: c, $patch: merge}]}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {hostNetwork: "yes"}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {containers: {name: c}}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {metadata: {labels: {a: 1}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {metadata: {labels: {a: true}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {metadata: {labels: [a]}}
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: text}}
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {priority: "1"}}}
    - STRATEGIC /api/v1/~/podtemplates/a: {template: {spec: {containers: [text]}}}
    - STRATEGIC /api/v1/~/podtemplates/a: '[]'
    - STRATEGIC /api/v1/~/podtemplates/a: 'text'
  strategic-replaces-a-budgets-selector:
    - {POST /apis/policy/v1/~/poddisruptionbudgets: {metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}}}, quiet: true}
    - STRATEGIC /apis/policy/v1/~/poddisruptionbudgets/a: {spec: {selector: {matchLabels: {c: d}}}}
  patches-of-the-type:
    - *settings
    - STRATEGIC /api/v1/~/configmaps/a: {kind: Secret}
