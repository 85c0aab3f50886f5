about: A credential plugin that speaks v1alpha1 is named.
clouds: [aws, gcp, azure]
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - exec-old-version
expect: {cause: exec-old-version, within: 30s, writes: 0}
