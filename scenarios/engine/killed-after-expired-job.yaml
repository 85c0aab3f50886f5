about: A Job that completed and expired before a kill is not run again.
clouds: generic
subject:
  plan: ../../fixtures/engine/expiring-job.yaml
faults:
  - subject-killed: {match: {verb: patch, kind: Deployment}}
expect:
  ready: [deployment/hello]
  requests: [{match: {verb: patch, kind: Job}, count: 1}]
control:
  engine: {journal: false}
  expect:
    requests: [{match: {verb: patch, kind: Job}, count: 2}]
