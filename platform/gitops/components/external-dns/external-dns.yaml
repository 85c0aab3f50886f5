# DNS records for the platform's sites. The bootstrap makes the Secret.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: external-dns}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: external-dns}
    rules:
      - {apiGroups: ["", networking.k8s.io], resources: [services, pods, nodes, ingresses], verbs: [get, list, watch]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: external-dns}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "external-dns"}
    subjects: [{kind: ServiceAccount, name: external-dns, namespace: external-dns}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: external-dns}
    spec:
      selector: {matchLabels: {app: external-dns}}
      template:
        metadata: {labels: {app: external-dns}}
        spec:
          serviceAccountName: external-dns
          containers:
            - name: external-dns
              image: <REGISTRY>/external-dns:v0.18.0
              args: [--source=ingress, "--provider=<DNS_PROVIDER>", "--domain-filter=<DOMAIN>", "--txt-owner-id=<CLUSTER_NAME>"]
              envFrom: [{secretRef: {name: dns-credentials}}]
  - apiVersion: v1
    kind: Service
    metadata: {name: external-dns}
    spec: {selector: {app: external-dns}, ports: [{name: metrics, port: 7979}]}
