# The platform's own site. A Job prepares its data before anything else of it is applied.
apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: console-migrate
      annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: BeforeHookCreation}
    spec:
      backoffLimit: 3
      template:
        spec:
          restartPolicy: Never
          containers: [{name: migrate, image: "<REGISTRY>/console-migrate:1"}]
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: console}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: console}
    rules:
      - {apiGroups: [argoproj.io], resources: [applications], verbs: [get, list, watch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: console}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "console"}
    subjects: [{kind: ServiceAccount, name: console, namespace: console}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: console}
    rules:
      - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: console}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "console"}
    subjects: [{kind: ServiceAccount, name: console, namespace: console}]
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: console}, data: {DOMAIN: "<DOMAIN>", GITOPS_URL: "<GITOPS_URL>"}}
  - apiVersion: external-secrets.io/v1
    kind: ExternalSecret
    metadata: {name: dns}
    spec: {secretStoreRef: {kind: ClusterSecretStore, name: vault}, dataFrom: [{extract: {key: external-dns}}]}
  - apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata: {name: console}
    spec: {secretName: console-tls, dnsNames: ["console.<DOMAIN>"], issuerRef: {kind: ClusterIssuer, name: platform}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: console}
    spec:
      selector: {matchLabels: {app: console}}
      template:
        metadata: {labels: {app: console}}
        spec:
          serviceAccountName: console
          containers:
            - name: console
              image: <REGISTRY>/console:1
              envFrom: [{configMapRef: {name: console}}]
              readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 2}
  - apiVersion: v1
    kind: Service
    metadata: {name: console}
    spec: {selector: {app: console}, ports: [{port: 80, targetPort: 8080}]}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: console}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: console}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: console-report}
    spec:
      schedule: 0 6 * * 1
      jobTemplate:
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: report, image: "<REGISTRY>/console:1"}]}}}
