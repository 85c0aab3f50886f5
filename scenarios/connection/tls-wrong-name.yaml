about: A certificate for another name is never trusted, and is named at once.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - tls-wrong-name
expect: {cause: tls-wrong-name, within: 30s, writes: 0, says: kubernetes.default}
