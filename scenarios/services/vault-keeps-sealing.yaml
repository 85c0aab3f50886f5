about: A Vault that is sealed as often as it is unsealed is reported.
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - vault-sealed: {until: never}
expect: {cause: vault-sealed, within: 1m}
