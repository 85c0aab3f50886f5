about: A Vault whose load balancer answers 503 for a while is waited out.
given:
  services: {vault.example.test: vault}
subject:
  plan: ../../fixtures/services/vault-by-url.yaml
faults:
  - service-unavailable: {how: overloaded}
expect: {present: secret/vault-keys}
control:
  engine: {retry-limit: 0s}
  expect: {cause: service-unavailable, says: 503 Service Unavailable}
