about: When the answer that holds Vault's keys is lost, the engine says so, and leaves Vault as it is.
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - port-forward-drops: {after: 1s}
# No rerun can bring the keys back.
checks: [explains, discreet]
expect:
  outcome: blocked
  cause: vault-keys-lost
  says: [the answer with its keys was lost, delete its storage]
  requests: [{match: {verb: delete}, count: 0}]
