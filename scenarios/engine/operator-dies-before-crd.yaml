about: An operator's crash is named at once, though the step is waiting for its CRD.
clouds: generic
subject:
  apply: ../../fixtures/engine/operator-brings-crd.yaml
faults:
  - wrong-architecture
expect: {cause: wrong-architecture, within: 10s}
