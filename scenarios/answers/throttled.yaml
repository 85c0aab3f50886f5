about: The server sheds load, and says when to come back.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - throttled: {retry-after: 5}
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: throttled}
