about: Nodes whose network is not ready are named.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - node-not-ready
expect: {cause: node-not-ready, says: network}
