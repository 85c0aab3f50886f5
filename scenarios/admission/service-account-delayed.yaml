about: The namespace's default account is ten seconds late.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - service-account-delayed
expect: {ready: [deployment/hello]}
control:
  engine: {patience: 0s}
  expect: {cause: service-account-delayed}
