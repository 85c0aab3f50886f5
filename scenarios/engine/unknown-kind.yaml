about: A kind that nothing can bring is refused before any write.
clouds: generic
subject:
  apply: ../../fixtures/engine/unknown-kind.yaml
expect: {cause: object-missing, writes: 0, within: 1s, says: [Gadget, "unknown-kind.yaml:5"]}
control:
  engine: {preflight: false}
  expect: {outcome: fails, writes: 1}
