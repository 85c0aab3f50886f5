about: The API server goes away in the middle of an install, and comes back.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - apiserver-restart: {from: {request: 4}, for: 30s}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: apiserver-restart}
