about: A credential plugin that hangs once is ended and run again.
clouds: [aws, gcp, azure]
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - exec-hangs: {times: 1}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: exec-hangs}
