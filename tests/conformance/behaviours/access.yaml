define:
  - &bob {Impersonate-User: $ns-bob}
  - &read-maps {apiGroups: [""], resources: [configmaps], verbs: [get, list]}
  - &role {metadata: {name: r}, rules: [*read-maps]}
  - &binding
    metadata: {name: b}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}
    subjects: [{kind: User, name: $ns-bob}, {kind: ServiceAccount, name: default}]
  - &bind
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: *binding
      quiet: true
    - SLEEP 500ms
  - &token
    - POST /api/v1/~/serviceaccounts/default/token: {}
      as: request
      quiet: true
  - &write-roles {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create, patch]}
behaviours:
  refusals:
    - GET /api/v1/~/pods:
      headers: *bob
    - GET /api/v1/~/pods/p/log:
      headers: *bob
    - POST /apis/apps/v1/~/deployments: {}
      headers: *bob
    - DELETE /api/v1/nodes:
      headers: *bob
    - GET /api/v1/~:
      headers: *bob
    - GET /api/v1/~/secrets?watch=true&fieldSelector=metadata.name%3Ds:
      headers: *bob
    - GET /apis/absent.example.test/v1/things:
      headers: {Impersonate-User: <a&b>}
  plain-paths:
    - GET /metrics:
      headers: *bob
    - GET /livez:
      headers: *bob
    - POST /version: {}
      headers: *bob
  anonymous:
    - GET /api:
      headers: {Impersonate-User: "system:anonymous"}
    - GET /livez:
      headers: {Impersonate-User: "system:anonymous"}
  unknown-token:
    - GET /version:
      token: nonsense
  role-grants-only-what-it-lists:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: *role
      quiet: true
    - *bind
    - GET /api/v1/~/configmaps/a:
      headers: *bob
    - DELETE /api/v1/~/configmaps/a:
      headers: *bob
    - GET /api/v1/namespaces/default/configmaps/a:
      headers: *bob
    - GET /api/v1/configmaps:
      headers: *bob
  resource-names:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {<<: *role, rules: [{<<: *read-maps, resourceNames: [a]}]}
      quiet: true
    - *bind
    - GET /api/v1/~/configmaps/a:
      headers: *bob
    - GET /api/v1/~/configmaps/b:
      headers: *bob
    - GET /api/v1/~/configmaps:
      headers: *bob
    - GET /api/v1/~/configmaps?fieldSelector=metadata.name%3Da:
      headers: *bob
  subresources:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {<<: *role, rules: [{apiGroups: ["*"], resources: ["*/scale", pods], verbs: ["*"]}]}
      quiet: true
    - *bind
    - GET /apis/apps/v1/~/deployments/d/scale:
      headers: *bob
    - GET /apis/apps/v1/~/deployments/d:
      headers: *bob
    - GET /api/v1/~/pods/p/status:
      headers: *bob
  apply-needs-the-right-to-create:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {<<: *role, rules: [{<<: *read-maps, verbs: [patch]}]}
      quiet: true
    - *bind
    - APPLY /api/v1/~/configmaps/a: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
      headers: *bob
  missing-role-is-named:
    - *bind
    - GET /api/v1/~/configmaps:
      headers: *bob
    - POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews: {spec: {resourceAttributes: {verb: get, resource: pods, namespace: $ns}}}
      headers: *bob
  cluster-role-in-a-namespace:
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: {<<: *binding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: Group, name: $ns-team}]}
      quiet: true
    - GET /api/v1/~/secrets/s:
      headers: {<<: *bob, Impersonate-Group: $ns-team}
      until: 404
    - GET /api/v1/nodes:
      headers: {<<: *bob, Impersonate-Group: $ns-team}
  who-am-i:
    - POST /apis/authentication.k8s.io/v1/selfsubjectreviews: {}
    - POST /apis/authentication.k8s.io/v1/selfsubjectreviews: {}
      headers: {Impersonate-User: a, Impersonate-Group: [g, h], Impersonate-Uid: u, Impersonate-Extra-Example.test%2fScope: [x, z]}
    - POST /apis/authentication.k8s.io/v1/selfsubjectreviews: {}
      headers: {Impersonate-User: "system:serviceaccount:$ns:any"}
  group-without-a-user:
    - GET /api:
      headers: {Impersonate-Group: g}
  impersonation-needs-a-right:
    - *token
    - GET /api/v1/~/pods:
      token: ${request.status.token}
      headers: *bob
    - GET /api/v1/~/pods:
      token: ${request.status.token}
      headers: {Impersonate-User: "system:serviceaccount:$ns:other"}
  token-acts-as-its-account:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: *role
      quiet: true
    - *bind
    - *token
    - GET /api/v1/~/configmaps/a:
      token: ${request.status.token}
    - GET /api/v1/~/secrets:
      token: ${request.status.token}
    - POST /apis/authentication.k8s.io/v1/selfsubjectreviews: {}
      token: ${request.status.token}
  token-request:
    - POST /api/v1/~/serviceaccounts/default/token: {spec: {audiences: [vault], expirationSeconds: 600}}
    - POST /api/v1/~/serviceaccounts/default/token: {spec: {expirationSeconds: 599}}
    - POST /api/v1/~/serviceaccounts/absent/token: {}
    - POST /api/v1/~/serviceaccounts/default/token: {metadata: {name: other}}
  token-bound-to-an-object:
    - POST /api/v1/~/secrets: {metadata: {name: s}}
      quiet: true
    - POST /api/v1/~/serviceaccounts/default/token: {spec: {boundObjectRef: {apiVersion: v1, kind: ConfigMap, name: s}}}
    - POST /api/v1/~/serviceaccounts/default/token: {spec: {boundObjectRef: {apiVersion: v1, kind: Secret, name: s, uid: other}}}
    - POST /api/v1/~/serviceaccounts/default/token: {spec: {boundObjectRef: {apiVersion: v1, kind: Secret, name: s}}}
      as: request
    - DELETE /api/v1/~/secrets/s:
      quiet: true
    - SLEEP 500ms
    - POST /apis/authentication.k8s.io/v1/tokenreviews: {spec: {token: "${request.status.token}"}}
  token-dies-with-its-account:
    - POST /api/v1/~/serviceaccounts: {metadata: {name: a}}
      quiet: true
    - POST /api/v1/~/serviceaccounts/a/token: {}
      as: request
      quiet: true
    - DELETE /api/v1/~/serviceaccounts/a:
      quiet: true
    - SLEEP 500ms
    - GET /version:
      token: ${request.status.token}
    - POST /apis/authentication.k8s.io/v1/tokenreviews: {spec: {token: "${request.status.token}"}}
  token-review:
    - *token
    - POST /apis/authentication.k8s.io/v1/tokenreviews: {spec: {token: "${request.status.token}"}}
    - POST /apis/authentication.k8s.io/v1/tokenreviews: {spec: {token: "${request.status.token}", audiences: [vault]}}
    - POST /apis/authentication.k8s.io/v1/tokenreviews: {spec: {token: nonsense}}
    - POST /apis/authentication.k8s.io/v1/tokenreviews: {spec: {}}
  token-for-another-audience:
    - POST /api/v1/~/serviceaccounts/default/token: {spec: {audiences: [vault]}}
      as: request
      quiet: true
    - GET /version:
      token: ${request.status.token}
    - POST /apis/authentication.k8s.io/v1/tokenreviews: {spec: {token: "${request.status.token}", audiences: [other, vault]}}
  access-reviews-give-the-reason:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: *role
      quiet: true
    - *bind
    - POST /apis/authorization.k8s.io/v1/subjectaccessreviews: {spec: {user: "system:serviceaccount:$ns:default", resourceAttributes: {verb: get, resource: configmaps, namespace: $ns}}}
    - POST /apis/authorization.k8s.io/v1/subjectaccessreviews: {spec: {user: $ns-bob, resourceAttributes: {verb: delete, resource: configmaps, namespace: $ns}}}
    - POST /apis/authorization.k8s.io/v1/subjectaccessreviews: {spec: {groups: ["system:authenticated"], nonResourceAttributes: {verb: get, path: /apis/apps}}}
    - POST /apis/authorization.k8s.io/v1/~/localsubjectaccessreviews: {spec: {user: $ns-bob, resourceAttributes: {verb: list, resource: configmaps, namespace: $ns}}}
  access-reviews-are-validated:
    - POST /apis/authorization.k8s.io/v1/subjectaccessreviews: {metadata: {name: a}, spec: {}}
    - POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews: {spec: {resourceAttributes: {verb: get}, nonResourceAttributes: {path: /a}}}
    - POST /apis/authorization.k8s.io/v1/~/localsubjectaccessreviews: {spec: {user: a, resourceAttributes: {namespace: default}}}
    - POST /apis/authorization.k8s.io/v1/~/localsubjectaccessreviews: {spec: {user: a, nonResourceAttributes: {path: /a}}}
  rules-review:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: *role
      quiet: true
    - *bind
    - POST /apis/authorization.k8s.io/v1/selfsubjectrulesreviews: {spec: {namespace: $ns}}
      headers: *bob
      unordered: [status.resourceRules, status.nonResourceRules]
    - POST /apis/authorization.k8s.io/v1/selfsubjectrulesreviews: {spec: {}}
  roles-cannot-escalate:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {<<: *role, rules: [*read-maps, *write-roles]}
      quiet: true
    - *bind
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: {name: same}, rules: [*read-maps]}
      headers: *bob
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: {name: more}, rules: [{apiGroups: ["", apps], resources: [configmaps], verbs: [get, delete]}, {apiGroups: [""], resources: [secrets], resourceNames: [s], verbs: ["*"]}]}
      headers: *bob
    - MERGE /apis/rbac.authorization.k8s.io/v1/~/roles/r: {rules: [{<<: *read-maps, verbs: [watch]}]}
      headers: *bob
  escalate-verb:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {<<: *role, rules: [{<<: *write-roles, verbs: [create, escalate]}]}
      quiet: true
    - *bind
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {metadata: {name: more}, rules: [*read-maps]}
      headers: *bob
  bindings-cannot-escalate:
    - POST /apis/rbac.authorization.k8s.io/v1/~/roles: {<<: *role, rules: [*write-roles, {<<: *write-roles, verbs: [bind], resourceNames: [bindable]}]}
      quiet: true
    - *bind
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: *binding
      set: {metadata: {name: c}, roleRef: {kind: ClusterRole, name: cluster-admin}}
      headers: *bob
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: *binding
      set: {metadata: {name: c}, roleRef: {name: absent}}
      headers: *bob
    - POST /apis/rbac.authorization.k8s.io/v1/~/rolebindings: *binding
      set: {metadata: {name: c}, roleRef: {name: bindable}}
      headers: *bob
  other-credentials-are-anonymous:
    - GET /api:
      headers: {Authorization: Basic YTpi}
  permitted-impersonation:
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles: {metadata: {name: $ns}, rules: [{apiGroups: [""], resources: [users], resourceNames: [$ns-bob], verbs: [impersonate]}]}
      quiet: true
    - POST /apis/rbac.authorization.k8s.io/v1/clusterrolebindings: {metadata: {name: $ns}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $ns}, subjects: [{kind: ServiceAccount, name: default, namespace: $ns}]}
      quiet: true
    - *token
    - POST /apis/authentication.k8s.io/v1/selfsubjectreviews: {}
      token: ${request.status.token}
      headers: *bob
      until: 201
    - GET /api:
      token: ${request.status.token}
      headers: {<<: *bob, Impersonate-Group: g}
    - GET /api:
      token: ${request.status.token}
      headers: {<<: *bob, Impersonate-Uid: u}
    - GET /api:
      token: ${request.status.token}
      headers: {<<: *bob, Impersonate-Extra-Scope: s}
  token-bound-to-a-pod:
    - POST /api/v1/~/pods: {metadata: {name: p}, spec: {containers: [{name: c, image: "example.test/busybox:1"}]}}
      quiet: true
    - POST /api/v1/~/serviceaccounts: {metadata: {name: a}}
      quiet: true
    - POST /api/v1/~/serviceaccounts/a/token: {spec: {boundObjectRef: {apiVersion: v1, kind: Pod, name: p}}}
    - POST /api/v1/~/serviceaccounts/default/token: {spec: {boundObjectRef: {apiVersion: v1, kind: Pod, name: p}}}
      as: request
    - POST /apis/authentication.k8s.io/v1/tokenreviews: {spec: {token: "${request.status.token}"}}
  token-dry-run:
    - POST /api/v1/~/serviceaccounts/default/token?dryRun=All: {}
  aggregation-needs-everything:
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles: {metadata: {name: $ns}, rules: [{<<: *write-roles, resources: [clusterroles]}]}
      quiet: true
    - POST /apis/rbac.authorization.k8s.io/v1/clusterrolebindings: {metadata: {name: $ns}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $ns}, subjects: [{kind: User, name: $ns-bob}]}
      quiet: true
    - SLEEP 500ms
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles: {metadata: {name: $ns-b}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}}
      headers: *bob
    - POST /apis/rbac.authorization.k8s.io/v1/clusterroles: {metadata: {name: $ns-b}, rules: [{nonResourceURLs: [/api/*, /metrics], verbs: [get]}]}
      headers: *bob
  review-selectors-are-validated:
    - POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews: {spec: {resourceAttributes: {verb: list, resource: pods, fieldSelector: {}, labelSelector: {rawSelector: a, requirements: [{key: a, operator: Exists}]}}}}
  reviews-are-not-stored:
    - GET /apis/authorization.k8s.io/v1/selfsubjectaccessreviews
    - POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews?dryRun=All: {spec: {nonResourceAttributes: {verb: get, path: /metrics}}}
      headers: *bob
    - POST /apis/authorization.k8s.io/v1/subjectaccessreviews: {spec: {user: a, nonResourceAttributes: {verb: get, path: /api}}}
      headers: *bob
