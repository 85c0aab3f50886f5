about: An APIService that has lost its backend does not stop an unrelated install.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - apiservice-unavailable: {name: v1beta1.admission.certmanager.k8s.io}
expect: {ready: [deployment/hello], within: 30s}
control:
  engine: {discovery: strict}
  expect: {cause: apiservice-unavailable, writes: 0, says: unable to retrieve the complete list of server APIs}
