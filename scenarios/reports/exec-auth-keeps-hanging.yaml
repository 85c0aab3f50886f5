about: A credential plugin that always hangs is named.
clouds: [aws, gcp, azure]
given:
  objects: [../../fixtures/reports/exec-auth/argocd.yaml]
subject:
  plan: ../../fixtures/reports/exec-auth/restart.yaml
faults:
  - exec-hangs
expect: {cause: exec-hangs, writes: 0, within: 30s, says: credential plugin}
