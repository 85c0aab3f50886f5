about: A Secret that holds another Vault's keys is not overwritten.
given:
  services: {vault.example.test: vault}
  objects:
    - {apiVersion: v1, kind: Secret, metadata: {name: vault-keys, namespace: default}, stringData: {root-token: hvs.earlier}}
subject:
  plan: ../../fixtures/services/vault-by-url.yaml
expect: {cause: leftover, writes: 0}
