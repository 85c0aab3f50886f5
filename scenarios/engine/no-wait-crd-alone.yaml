about: Told not to wait, the engine does not wait for a CRD that it has no use for.
clouds: generic
subject: {apply: ../../fixtures/engine/crd.yaml, wait: false}
faults:
  - crd-not-established: {for: 20s}
expect: {writes: 1, within: 5s}
