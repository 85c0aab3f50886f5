about: A write times out in etcd, and was stored all the same.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - etcd-timeout
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: etcd-timeout}
