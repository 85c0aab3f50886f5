about: A credential plugin that fails twice is run a third time.
clouds: [aws, gcp, azure]
given:
  objects: [../../fixtures/reports/exec-auth/argocd.yaml]
subject:
  plan: ../../fixtures/reports/exec-auth/restart.yaml
faults:
  - exec-fails: {times: 2}
expect: {ready: [deployment/argocd-applicationset-controller]}
control:
  engine: {patience: 0s}
  expect: {cause: exec-fails, writes: 0, says: [exit code 255, Unable to locate credentials]}
