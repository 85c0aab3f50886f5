# A hook makes Redis' password, so that no upgrade changes it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-redis-init
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-1"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-redis-init
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-1"}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get, create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-redis-init
  annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "-1"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-redis-init}
subjects: [{kind: ServiceAccount, name: argocd-redis-init}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: argocd-redis-init
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: argocd-redis-init
      containers:
        - name: init
          image: {{ .Values.image | quote }}
          command: [argocd, admin, redis-initial-password]
