# Cloud resources as objects.
apiVersion: v1
kind: List
items:
  - &crd
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: providers.pkg.crossplane.io}
    spec:
      group: pkg.crossplane.io
      scope: Cluster
      names: {kind: Provider, plural: providers}
      versions: &open
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - <<: *crd
    metadata: {name: functions.pkg.crossplane.io}
    spec: {group: pkg.crossplane.io, scope: Cluster, names: {kind: Function, plural: functions}, versions: *open}
  - <<: *crd
    metadata: {name: configurations.pkg.crossplane.io}
    spec:
      group: pkg.crossplane.io
      scope: Cluster
      names: {kind: Configuration, plural: configurations}
      versions: *open
  - <<: *crd
    metadata: {name: compositions.apiextensions.crossplane.io}
    spec:
      group: apiextensions.crossplane.io
      scope: Cluster
      names: {kind: Composition, plural: compositions}
      versions: *open
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: crossplane}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: crossplane}
    rules:
      - apiGroups: [pkg.crossplane.io, apiextensions.crossplane.io]
        resources: ["*"]
        verbs: [get, list, watch, create, update, patch, delete]
      - apiGroups: [apiextensions.k8s.io]
        resources: [customresourcedefinitions]
        verbs: [get, list, watch, create, update, patch, delete]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: crossplane}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "crossplane"}
    subjects: [{kind: ServiceAccount, name: crossplane, namespace: crossplane}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: crossplane-leader}
    rules:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: crossplane-leader}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "crossplane-leader"}
    subjects: [{kind: ServiceAccount, name: crossplane, namespace: crossplane}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: crossplane}
    spec:
      selector: {matchLabels: {app: crossplane}}
      template:
        metadata: {labels: {app: crossplane}}
        spec:
          serviceAccountName: crossplane
          containers:
            - name: crossplane
              image: <REGISTRY>/crossplane:v1.20.0
              args: [core, start]
