about: A token is rejected in the middle of an install.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - token-expires: {from: {request: 3}}
expect: {ready: [deployment/hello]}
control:
  engine: {refresh-credentials: false}
  expect: {cause: token-expires}
