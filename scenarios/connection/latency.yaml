about: Every request takes two seconds.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - latency: {delay: 2s}
expect: {ready: [deployment/hello]}
control:
  engine: {answer-timeout: 10ms}
  expect: {outcome: fails}
