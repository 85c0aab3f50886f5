about: When the answer with Vault's keys is lost, the plan says so and wipes nothing.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - port-forward-drops: {after: 1s, match: {name: vault-0}}
expect:
  outcome: blocked
  cause: vault-keys-lost
  says: the answer with its keys was lost
  requests: [{match: {verb: delete, namespace: vault}, count: 0}]
