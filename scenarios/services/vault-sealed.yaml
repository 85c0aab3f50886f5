about: A Vault that is found sealed again is unsealed again.
clouds: all
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - vault-sealed
expect: {present: secret/vault-keys}
control:
  engine: {patience: 0s}
  expect: {cause: vault-sealed}
