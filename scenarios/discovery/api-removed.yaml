about: An API that the cluster no longer serves is refused before any write.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - api-removed
expect: {cause: api-removed, within: 30s, writes: 0}
