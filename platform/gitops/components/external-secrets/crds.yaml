# The kinds of external-secrets.
apiVersion: v1
kind: List
items:
  - &crd
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: externalsecrets.external-secrets.io}
    spec:
      group: external-secrets.io
      scope: Namespaced
      names: {kind: ExternalSecret, plural: externalsecrets}
      versions: &open
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - <<: *crd
    metadata: {name: clusterexternalsecrets.external-secrets.io}
    spec:
      group: external-secrets.io
      scope: Cluster
      names: {kind: ClusterExternalSecret, plural: clusterexternalsecrets}
      versions: *open
  - <<: *crd
    metadata: {name: secretstores.external-secrets.io}
    spec:
      group: external-secrets.io
      scope: Namespaced
      names: {kind: SecretStore, plural: secretstores}
      versions: *open
  - <<: *crd
    metadata: {name: clustersecretstores.external-secrets.io}
    spec:
      group: external-secrets.io
      scope: Cluster
      names: {kind: ClusterSecretStore, plural: clustersecretstores}
      versions: *open
