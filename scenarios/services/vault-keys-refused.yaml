about: Vault is not asked for its keys while their Secret cannot be written, so a rerun succeeds.
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - request-too-large: {match: {kind: Secret}}
expect: {cause: request-too-large}
