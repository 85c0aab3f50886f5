# Builds.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: workflow-controller}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: workflow-controller}
    rules:
      - apiGroups: [argoproj.io]
        resources: [workflows, workflowtemplates, clusterworkflowtemplates, cronworkflows]
        verbs: [get, list, watch, create, update, patch, delete]
      - apiGroups: [""]
        resources: [pods, configmaps, events]
        verbs: [get, list, watch, create, update, patch, delete]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: workflow-controller}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "workflow-controller"}
    subjects: [{kind: ServiceAccount, name: workflow-controller, namespace: workflows}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: workflow-controller-leader}
    rules:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: workflow-controller-leader}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "workflow-controller-leader"}
    subjects: [{kind: ServiceAccount, name: workflow-controller, namespace: workflows}]
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: workflow-controller}, data: {parallelism: "10"}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: workflow-controller}
    spec:
      selector: {matchLabels: {app: workflow-controller}}
      template:
        metadata: {labels: {app: workflow-controller}}
        spec:
          serviceAccountName: workflow-controller
          containers:
            - name: workflow-controller
              image: <REGISTRY>/workflow-controller:v3.7.0
              args: [--configmap=workflow-controller]
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: builder}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: builder}
    rules:
      - {apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [create, patch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: builder}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "builder"}
    subjects: [{kind: ServiceAccount, name: builder, namespace: workflows}]
  - apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: git}
    spec: {secretStoreRef: {kind: ClusterSecretStore, name: vault}, dataFrom: [{extract: {key: git}}]}
  - apiVersion: argoproj.io/v1alpha1
    kind: ClusterWorkflowTemplate
    metadata: {name: build, annotations: {argocd.argoproj.io/sync-wave: "1"}}
    spec:
      serviceAccountName: builder
      templates: [{name: build, container: {image: "<REGISTRY>/buildkit:v0.23.2", args: [build]}}]
