# Certificates. The webhook is registered once its server is ready.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: cert-manager}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: cert-manager}
    rules:
      - apiGroups: [cert-manager.io, acme.cert-manager.io]
        resources: ["*"]
        verbs: [get, list, watch, create, update, patch, delete]
      - {apiGroups: [""], resources: [secrets, events], verbs: [get, list, watch, create, update, patch, delete]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: cert-manager}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "cert-manager"}
    subjects: [{kind: ServiceAccount, name: cert-manager, namespace: cert-manager}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: cert-manager-leader}
    rules:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: cert-manager-leader}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "cert-manager-leader"}
    subjects: [{kind: ServiceAccount, name: cert-manager, namespace: cert-manager}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: cert-manager}
    spec:
      selector: {matchLabels: {app: cert-manager}}
      template:
        metadata: {labels: {app: cert-manager}}
        spec:
          serviceAccountName: cert-manager
          priorityClassName: platform
          containers:
            - name: cert-manager
              image: <REGISTRY>/cert-manager-controller:v1.18.2
              args: [--leader-election-namespace=cert-manager]
  - apiVersion: v1
    kind: Service
    metadata: {name: cert-manager}
    spec: {selector: {app: cert-manager}, ports: [{name: metrics, port: 9402}]}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: cert-manager-cainjector}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: cert-manager-cainjector}
    rules:
      - apiGroups: [admissionregistration.k8s.io]
        resources: [validatingwebhookconfigurations]
        verbs: [get, list, watch, update]
      - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: cert-manager-cainjector}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "cert-manager-cainjector"}
    subjects: [{kind: ServiceAccount, name: cert-manager-cainjector, namespace: cert-manager}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: cert-manager-cainjector}
    spec:
      selector: {matchLabels: {app: cert-manager-cainjector}}
      template:
        metadata: {labels: {app: cert-manager-cainjector}}
        spec:
          serviceAccountName: cert-manager-cainjector
          containers:
            - name: cert-manager-cainjector
              image: <REGISTRY>/cert-manager-cainjector:v1.18.2
              args: [--leader-elect=false]
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: cert-manager-webhook}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: cert-manager-webhook}
    rules:
      - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update, patch, delete]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: cert-manager-webhook}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "cert-manager-webhook"}
    subjects: [{kind: ServiceAccount, name: cert-manager-webhook, namespace: cert-manager}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: cert-manager-webhook}
    spec:
      selector: {matchLabels: {app: cert-manager-webhook}}
      template:
        metadata: {labels: {app: cert-manager-webhook}}
        spec:
          serviceAccountName: cert-manager-webhook
          containers:
            - name: cert-manager-webhook
              image: <REGISTRY>/cert-manager-webhook:v1.18.2
              # A private GKE cluster's firewall lets the control plane reach only ports 443 and 10250.
              args: [--secure-port=10250, --dynamic-serving-ca-secret-name=cert-manager-webhook-ca]
              readinessProbe: {httpGet: {path: /healthz, port: 6080}, periodSeconds: 2}
  - apiVersion: v1
    kind: Service
    metadata: {name: cert-manager-webhook}
    spec: {selector: {app: cert-manager-webhook}, ports: [{port: 443, targetPort: 10250}]}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: cert-manager-webhook}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: cert-manager-webhook}}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: cert-manager-view, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}
    rules:
      - {apiGroups: [cert-manager.io], resources: [certificates, issuers], verbs: [get, list, watch]}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      name: cert-manager-webhook
      annotations:
        argocd.argoproj.io/sync-wave: "1"
        cert-manager.io/inject-ca-from-secret: cert-manager/cert-manager-webhook-ca
    webhooks:
      - name: webhook.cert-manager.io
        admissionReviewVersions: [v1]
        sideEffects: None
        failurePolicy: Fail
        clientConfig: {service: {namespace: cert-manager, name: cert-manager-webhook, path: /validate}}
        rules: [{apiGroups: [cert-manager.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["*/*"]}]
