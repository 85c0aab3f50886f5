about: The installer's rights arrive ten seconds late.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - rbac-delayed
expect: {ready: [deployment/hello]}
control:
  engine: {patience: 0s}
  expect: {cause: rbac-delayed}
