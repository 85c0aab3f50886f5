about: A credential plugin's own error is shown.
clouds: [aws, gcp, azure]
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - exec-fails
expect: {cause: exec-fails, within: 30s, writes: 0, says: Unable to locate credentials}
