about: A port-forward that drops is opened again.
clouds: all
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - port-forward-drops
expect:
  present: secret/vault-keys
  requests: [{match: {kind: pods/portforward}, count: 2}]
control:
  engine: {retry-limit: 0s}
  expect: {cause: port-forward-drops}
