about: The port accepts before the server can shake hands.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - tls-handshake-timeout
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: tls-handshake-timeout}
