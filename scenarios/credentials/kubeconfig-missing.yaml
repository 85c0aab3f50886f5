about: No call is made until the kubeconfig appears.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - kubeconfig-missing
expect: {ready: [deployment/hello], requests: [{before: 20s, count: 0}]}
control:
  engine: {kubeconfig-wait: 0s}
  expect: {cause: kubeconfig-missing}
