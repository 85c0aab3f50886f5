about: An image for another CPU is told from a plain exit 1 by its log.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - wrong-architecture
expect: {cause: wrong-architecture, within: 30s, says: exec format error}
