about: A CRD that a restart left half established is nudged, not waited out.
clouds: all
subject:
  apply: ../../fixtures/widget.yaml
faults:
  - crd-not-established: {stranded: true, for: 5m}
expect: {present: [widget/first], within: 30s}
control:
  engine: {nudge-crds: false}
  expect: {cause: crd-not-established}
