about: A container that dies two seconds after turning Ready is no success.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - container-exit: {code: 3, after: 2s, logs: [cannot open the database]}
expect: {cause: container-exit, within: 1m, says: cannot open the database}
control:
  engine: {settle: 0s}
  expect: {outcome: succeeds}
