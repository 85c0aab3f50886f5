about: A webhook is down for a while (hangs).
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - webhook-unavailable: {backend: hangs}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: webhook-unavailable, says: validate.example.com}
