about: Told not to wait, the engine still gets a CRD established that it has an object of.
clouds: generic
subject: {apply: ../../fixtures/widget.yaml, wait: false}
faults:
  - crd-not-established: {stranded: true, for: 5m}
expect: {present: [widget/first], within: 30s}
control:
  engine: {nudge-crds: false}
  expect: {cause: crd-not-established}
