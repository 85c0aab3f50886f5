about: A webhook's denial is final, and is quoted.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - admission-denied: {message: images must be signed}
expect: {cause: admission-denied, within: 5s, says: images must be signed}
