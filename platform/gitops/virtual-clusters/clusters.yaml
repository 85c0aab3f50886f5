# A virtual cluster for each environment.
apiVersion: v1
kind: List
items:
  - &account {apiVersion: v1, kind: ServiceAccount, metadata: {name: vcluster, namespace: development}}
  - &binding
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: vcluster, namespace: development}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "admin"}
    subjects: [{kind: ServiceAccount, name: vcluster}]
  - &service
    apiVersion: v1
    kind: Service
    metadata: {name: vcluster, namespace: development}
    spec: {selector: {app: vcluster}, ports: [{port: 443, targetPort: 8443}]}
  - &server
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: vcluster, namespace: development}
    spec:
      selector: {matchLabels: {app: vcluster}}
      template:
        metadata: {labels: {app: vcluster}}
        spec:
          serviceAccountName: vcluster
          containers:
            - name: vcluster
              image: <REGISTRY>/vcluster:0.27.0
              readinessProbe: {httpGet: {path: /readyz, port: 8443, scheme: HTTPS}, periodSeconds: 2}
  - {<<: *account, metadata: {name: vcluster, namespace: staging}}
  - {<<: *binding, metadata: {name: vcluster, namespace: staging}}
  - {<<: *service, metadata: {name: vcluster, namespace: staging}}
  - {<<: *server, metadata: {name: vcluster, namespace: staging}}
  - {<<: *account, metadata: {name: vcluster, namespace: production}}
  - {<<: *binding, metadata: {name: vcluster, namespace: production}}
  - {<<: *service, metadata: {name: vcluster, namespace: production}}
  - {<<: *server, metadata: {name: vcluster, namespace: production}}
