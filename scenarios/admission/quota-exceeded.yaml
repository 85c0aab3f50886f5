about: A quota that leaves no pod to look at is named.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - quota-exceeded
expect: {cause: quota-exceeded, within: 40s, says: exceeded quota}
