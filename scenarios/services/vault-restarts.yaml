about: A Vault whose pod is replaced keeps its data, and is unsealed with the stored keys.
clouds: generic
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault-restart.yaml
expect:
  requests: [{match: {kind: Secret, verb: patch}, count: 1}]
