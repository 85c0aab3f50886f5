about: A rerun neither makes another password nor runs a finished Job again.
clouds: generic
subject:
  plan: ../../fixtures/engine/migration.yaml
faults:
  - subject-killed: {match: {verb: patch, kind: Deployment}}
expect:
  ready: [job/migrate, deployment/hello]
  requests:
    - {match: {verb: create, kind: Secret}, count: 1}
    - {match: {verb: patch, kind: Secret}, count: 0}
    - {match: {verb: patch, kind: Job}, count: 1}
