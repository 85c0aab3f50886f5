about: A load balancer answers 502 for a while.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - server-error: {code: 502}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: server-error}
