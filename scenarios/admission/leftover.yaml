about: An earlier run's Deployment has another selector. It is named, and not replaced unasked.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - leftover
expect: {cause: leftover, within: 5s, says: selector}
control:
  engine: {replace-leftovers: true}
  expect: {ready: [deployment/hello]}
