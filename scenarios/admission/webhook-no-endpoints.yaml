about: A webhook is down for a while (no-endpoints).
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - webhook-unavailable: {backend: no-endpoints}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: webhook-unavailable, says: validate.example.com}
