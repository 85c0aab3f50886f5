about: An outage earlier in the step does not use up the patience for a sealed Vault.
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - connection-refused: {from: {request: 1}, for: 40s, match: {kind: Secret}}
  - vault-sealed
control:
  engine: {patience: 0s}
