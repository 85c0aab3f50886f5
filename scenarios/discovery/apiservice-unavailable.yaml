about: An APIService whose Service has no endpoints does not stop an unrelated install.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - apiservice-unavailable: {name: v1beta1.metrics.k8s.io, backend: no-endpoints}
expect: {ready: [deployment/hello]}
control:
  engine: {discovery: strict}
  expect: {cause: apiservice-unavailable}
