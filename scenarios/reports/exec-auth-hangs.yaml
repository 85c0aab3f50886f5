about: A credential plugin that hangs once is ended and run again.
clouds: [aws, gcp, azure]
given:
  objects: [../../fixtures/reports/exec-auth/argocd.yaml]
subject:
  plan: ../../fixtures/reports/exec-auth/restart.yaml
faults:
  - exec-hangs: {times: 1}
expect: {ready: [deployment/argocd-applicationset-controller], within: 45s}
timeout: 10m
control:
  engine: {exec-timeout: 1h}
  expect: {outcome: hangs}
