about: A container killed for memory is named.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - out-of-memory
expect: {cause: out-of-memory, within: 30s}
