about: etcd elects a new leader during the install.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - etcd-leader-changed
expect: {ready: [deployment/hello]}
control:
  engine: {retry-limit: 0s}
  expect: {cause: etcd-leader-changed}
