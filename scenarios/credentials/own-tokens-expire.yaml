about: Tokens that the engine makes itself are renewed during a wait that outlasts them.
clouds: [aws, gcp]
given:
  images: {example.test/migrate: {exits-with: 0, exits-after: 70m}}
subject:
  plan: ../../fixtures/engine/migration.yaml
engine: {timeout: 2h}
faults:
  - exec-missing
checks: [discreet]
expect: {ready: [job/migrate, deployment/hello]}
control:
  engine: {refresh-credentials: false}
  expect: {outcome: fails, cause: token-expires}
