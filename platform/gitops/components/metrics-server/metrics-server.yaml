# Use of CPU and memory. Its API is registered once its server is ready.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: metrics-server}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: metrics-server}
    rules:
      - {apiGroups: [""], resources: [nodes, nodes/metrics, pods], verbs: [get, list, watch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: metrics-server}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "metrics-server"}
    subjects: [{kind: ServiceAccount, name: metrics-server, namespace: kube-system}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: metrics-server-delegator}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
    subjects: [{kind: ServiceAccount, name: metrics-server, namespace: kube-system}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: metrics-server-auth-reader}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "extension-apiserver-authentication-reader"}
    subjects: [{kind: ServiceAccount, name: metrics-server, namespace: kube-system}]
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: metrics-reader, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}
    rules:
      - {apiGroups: [metrics.k8s.io], resources: [pods, nodes], verbs: [get, list, watch]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: metrics-server}
    spec:
      selector: {matchLabels: {app: metrics-server}}
      template:
        metadata: {labels: {app: metrics-server}}
        spec:
          serviceAccountName: metrics-server
          containers:
            - name: metrics-server
              image: <REGISTRY>/metrics-server:v0.8.0
              args: [--secure-port=10250, --cert-dir=/tmp]
              readinessProbe: {httpGet: {path: /readyz, port: 10250, scheme: HTTPS}, periodSeconds: 2}
  - apiVersion: v1
    kind: Service
    metadata: {name: metrics-server}
    spec: {selector: {app: metrics-server}, ports: [{port: 443, targetPort: 10250}]}
  - apiVersion: apiregistration.k8s.io/v1
    kind: APIService
    metadata: {name: v1beta1.metrics.k8s.io, annotations: {argocd.argoproj.io/sync-wave: "1"}}
    spec:
      group: metrics.k8s.io
      version: v1beta1
      groupPriorityMinimum: 100
      versionPriority: 100
      insecureSkipTLSVerify: true
      service: {namespace: kube-system, name: metrics-server}
