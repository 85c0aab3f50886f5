about: The scheduler's own words are shown.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - unschedulable
expect: {cause: unschedulable, says: untolerated taint}
