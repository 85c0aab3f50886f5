about: A custom resource waits for its slow CRD.
clouds: all
subject:
  apply: ../../fixtures/widget.yaml
faults:
  - crd-not-established
expect: {present: [widget/first]}
control:
  engine: {timeout: 5s}
  expect: {cause: crd-not-established}
