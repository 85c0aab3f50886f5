about: An install that is killed just after a write converges when it is run again.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - subject-killed: {match: {kind: Deployment}}
expect: {ready: [deployment/hello]}
