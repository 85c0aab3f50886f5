about: A port-forward that stays open but carries nothing is given up and opened again.
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - port-forward-drops: {silently: true}
expect: {present: secret/vault-keys}
control:
  engine: {retry-limit: 0s}
  expect: {cause: port-forward-drops, says: nothing came}
