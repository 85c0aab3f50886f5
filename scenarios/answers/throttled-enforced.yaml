about: A rate limiter refuses a request for as long as it keeps coming back early.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - throttled: {retry-after: 8, enforced: true, times: 1, match: {kind: Deployment, verb: patch}}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-after: false, retry-limit: 30s}
  expect: {cause: throttled}
