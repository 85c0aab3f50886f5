about: The port is shut when the install starts.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - connection-refused
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: connection-refused}
