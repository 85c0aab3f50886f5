# The platform's own authority, and the certificates of its sites.
apiVersion: v1
kind: List
items:
  - {apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: self-signed}, spec: {selfSigned: {}}}
  - apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata: {name: authority}
    spec: {isCA: true, commonName: "<CLUSTER_NAME>", secretName: authority, issuerRef: {kind: ClusterIssuer, name: self-signed}}
  - apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
    metadata: {name: platform}
    spec: {ca: {secretName: authority}}
  - apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata: {name: wildcard, namespace: ingress}
    spec: {secretName: wildcard-tls, dnsNames: ["*.<DOMAIN>"], issuerRef: {kind: ClusterIssuer, name: platform}}
