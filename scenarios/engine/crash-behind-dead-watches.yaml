about: A container that dies after turning ready is noticed even though no watch brings the news.
clouds: generic
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - container-exit: {code: 3, after: 6s}
  - watch-silent: {match: {kind: Pod}, until: never}
expect: {cause: container-exit}
control:
  engine: {settle: 0s}
  expect: {outcome: succeeds}
