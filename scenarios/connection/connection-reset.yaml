about: Connections are reset as writes arrive.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - connection-reset: {times: 3, match: {verb: patch}}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: connection-reset}
