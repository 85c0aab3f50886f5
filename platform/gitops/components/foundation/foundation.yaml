# Namespaces, and what teams may do in theirs.
apiVersion: v1
kind: List
items:
  - &namespace {apiVersion: v1, kind: Namespace, metadata: {name: cert-manager}}
  - {<<: *namespace, metadata: {name: console}}
  - {<<: *namespace, metadata: {name: crossplane}}
  - {<<: *namespace, metadata: {name: external-dns}}
  - {<<: *namespace, metadata: {name: external-secrets}}
  - {<<: *namespace, metadata: {name: ingress}}
  - {<<: *namespace, metadata: {name: vault}}
  - {<<: *namespace, metadata: {name: workflows}}
  - {<<: *namespace, metadata: {name: development, labels: {pod-security.kubernetes.io/enforce: baseline}}}
  - {<<: *namespace, metadata: {name: staging, labels: {pod-security.kubernetes.io/enforce: baseline}}}
  - {<<: *namespace, metadata: {name: production, labels: {pod-security.kubernetes.io/enforce: baseline}}}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: platform}, value: 100000}
  - &limits
    apiVersion: v1
    kind: LimitRange
    metadata: {name: defaults, namespace: development}
    spec: {limits: [{type: Container, defaultRequest: {cpu: 50m, memory: 64Mi}}]}
  - {<<: *limits, metadata: {name: defaults, namespace: staging}}
  - {<<: *limits, metadata: {name: defaults, namespace: production}}
  - &quota
    apiVersion: v1
    kind: ResourceQuota
    metadata: {name: share, namespace: development}
    spec: {hard: {pods: "100", services.loadbalancers: "0"}}
  - {<<: *quota, metadata: {name: share, namespace: staging}}
  - {<<: *quota, metadata: {name: share, namespace: production}}
  - &policy
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: neighbours-and-ingress, namespace: development}
    spec:
      podSelector: {}
      ingress: [{from: [{podSelector: {}}, {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}}]}]
  - {<<: *policy, metadata: {name: neighbours-and-ingress, namespace: staging}}
  - {<<: *policy, metadata: {name: neighbours-and-ingress, namespace: production}}
  - &developers
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: developers, namespace: development}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
    subjects: [{kind: Group, name: developers}]
  - {<<: *developers, metadata: {name: developers, namespace: staging}}
  - {<<: *developers, metadata: {name: developers, namespace: production}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: admins}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "cluster-admin"}
    subjects: [{kind: Group, name: admins}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: developers}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "view"}
    subjects: [{kind: Group, name: developers}]
  - apiVersion: argoproj.io/v1alpha1
    kind: AppProject
    metadata: {name: environments, namespace: argocd}
    spec:
      sourceRepos: ["<GITOPS_URL>"]
      destinations: [{server: "*", namespace: development}, {server: "*", namespace: staging}]
