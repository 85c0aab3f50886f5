about: Vault's keys outlast a kill that comes before their Secret has them.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {match: {kind: Secret, name: vault-keys, verb: patch}, stored: false}
expect: {objects: {vault/secret/vault-keys: {data: {root-token: {$regex: .}, unseal-key-5: {$regex: .}}}}}
control:
  engine: {journal: false}
  expect: {cause: vault-keys-lost, outcome: blocked}
