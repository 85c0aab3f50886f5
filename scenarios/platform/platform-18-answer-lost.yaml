about: When the answer with Vault's keys is lost, the plan says so and wipes nothing.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  # Every tunnel, since the first may be cut while the other servers are still starting.
  - port-forward-drops: {after: 1500ms, until: never, match: {name: vault-0}}
expect:
  outcome: blocked
  cause: vault-keys-lost
  says: the answer with its keys was lost
  requests: [{match: {verb: delete, namespace: vault}, count: 0}]
