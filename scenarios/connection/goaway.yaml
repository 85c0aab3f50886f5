about: The server winds a connection down with a write in flight.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - goaway: {match: {kind: Deployment, verb: patch}}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: goaway}
