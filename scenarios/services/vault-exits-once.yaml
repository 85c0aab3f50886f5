about: A Vault whose container exits once while it is in use is found again, and unsealed.
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - container-exit: {after: 8s, times: 1}
  - latency: {delay: 10s, times: 1, match: {kind: Secret, verb: patch}}
expect:
  requests: [{match: {kind: pods/portforward}, at-least: 2}]
control:
  engine: {retry-limit: 0s}
  expect: {cause: port-forward-drops}
