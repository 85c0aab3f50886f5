about: Packets to the API server are dropped for a while.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - connection-timeout
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: connection-timeout}
