# The kinds of cert-manager.
apiVersion: v1
kind: List
items:
  - &crd
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: certificates.cert-manager.io}
    spec:
      group: cert-manager.io
      scope: Namespaced
      names: {kind: Certificate, plural: certificates}
      versions: &open
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - <<: *crd
    metadata: {name: certificaterequests.cert-manager.io}
    spec:
      group: cert-manager.io
      scope: Namespaced
      names: {kind: CertificateRequest, plural: certificaterequests}
      versions: *open
  - <<: *crd
    metadata: {name: issuers.cert-manager.io}
    spec: {group: cert-manager.io, scope: Namespaced, names: {kind: Issuer, plural: issuers}, versions: *open}
  - <<: *crd
    metadata: {name: clusterissuers.cert-manager.io}
    spec:
      group: cert-manager.io
      scope: Cluster
      names: {kind: ClusterIssuer, plural: clusterissuers}
      versions: *open
  - <<: *crd
    metadata: {name: orders.acme.cert-manager.io}
    spec: {group: acme.cert-manager.io, scope: Namespaced, names: {kind: Order, plural: orders}, versions: *open}
  - <<: *crd
    metadata: {name: challenges.acme.cert-manager.io}
    spec:
      group: acme.cert-manager.io
      scope: Namespaced
      names: {kind: Challenge, plural: challenges}
      versions: *open
