about: A Pod Security Standard that leaves no pod to look at is named.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - pod-security
expect: {cause: pod-security, within: 30s, says: restricted}
