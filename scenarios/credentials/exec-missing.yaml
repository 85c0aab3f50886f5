about: A credential plugin that is not installed blocks the install before its first write.
clouds: [aws, gcp, azure]
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - exec-missing
expect: {outcome: blocked, cause: exec-missing, writes: 0}
