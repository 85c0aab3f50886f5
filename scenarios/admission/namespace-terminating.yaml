about: The namespace of an earlier install is still going; it is waited out and made again.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - namespace-terminating: {name: demo}
expect: {ready: [deployment/hello]}
control:
  engine: {outwait-namespaces: false}
  expect: {cause: namespace-terminating}
