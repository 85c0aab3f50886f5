about: A Deployment is stored, but the answer never comes.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - reply-lost: {then: hangs, match: {kind: Deployment}}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: reply-lost}
