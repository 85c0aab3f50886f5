# Secrets from Vault's values.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: external-secrets}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: external-secrets}
    rules:
      - {apiGroups: [external-secrets.io], resources: ["*"], verbs: [get, list, watch, create, update, patch, delete]}
      - {apiGroups: [""], resources: [secrets, events], verbs: [get, list, watch, create, update, patch, delete]}
      - {apiGroups: [""], resources: [serviceaccounts/token], verbs: [create]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: external-secrets}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "external-secrets"}
    subjects: [{kind: ServiceAccount, name: external-secrets, namespace: external-secrets}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: external-secrets-leader}
    rules:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: external-secrets-leader}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "external-secrets-leader"}
    subjects: [{kind: ServiceAccount, name: external-secrets, namespace: external-secrets}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: external-secrets}
    spec:
      selector: {matchLabels: {app: external-secrets}}
      template:
        metadata: {labels: {app: external-secrets}}
        spec:
          serviceAccountName: external-secrets
          containers:
            - name: external-secrets
              image: <REGISTRY>/external-secrets:v0.19.2
              args: [--enable-leader-election]
  - apiVersion: v1
    kind: Service
    metadata: {name: external-secrets}
    spec: {selector: {app: external-secrets}, ports: [{name: metrics, port: 8080}]}
  - apiVersion: external-secrets.io/v1
    kind: ClusterSecretStore
    metadata: {name: vault, annotations: {argocd.argoproj.io/sync-wave: "1"}}
    spec:
      provider:
        vault: {server: "http://vault.vault.svc:8200", path: secret, version: v2, auth: {kubernetes: {role: external-secrets}}}
