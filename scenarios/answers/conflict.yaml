about: A write loses a race, twice.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - conflict: {times: 2, match: {kind: Deployment}}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: conflict}
