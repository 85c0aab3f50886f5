apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  labels: {app.kubernetes.io/part-of: argocd}
data:
  url: {{ .Values.url | quote }}
  application.instanceLabelKey: argocd.argoproj.io/instance
  # Without this a wave of Applications counts as healthy at once, and all waves start together.
  resource.customizations.health.argoproj.io_Application: |
    local reported = obj.status and obj.status.health or {}
    return {status = reported.status or "Progressing", message = reported.message or ""}
---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-secret
  labels: {app.kubernetes.io/part-of: argocd}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: argocd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: argocd, namespace: {{ .Release.Namespace | quote }}}]
