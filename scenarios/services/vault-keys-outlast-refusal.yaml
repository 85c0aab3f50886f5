about: Once Vault has given out its keys, even a refusal that looks lasting is waited out.
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - request-too-large: {match: {kind: Secret, verb: patch}, from: {request: 1}, for: 1m}
expect: {present: secret/vault-keys}
control:
  engine: {timeout: 30s}
  expect: {cause: request-too-large, says: [only the journal has them]}
