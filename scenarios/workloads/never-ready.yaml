about: A pod that never turns ready ends the wait at its deadline.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - never-ready
expect: {cause: never-ready}
