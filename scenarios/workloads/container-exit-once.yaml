about: A container that crashes once, then runs, is no failure.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - container-exit: {times: 1}
expect: {ready: [deployment/hello]}
control:
  engine: {patience: 0s}
  expect: {cause: container-exit}
