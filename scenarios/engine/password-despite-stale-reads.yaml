about: A Secret whose creation got no answer, and that reads as absent, is not overwritten.
clouds: generic
subject:
  plan: ../../fixtures/engine/migration.yaml
faults:
  - stale-read: {for: 10s}
  - reply-lost: {match: {kind: Secret}}
expect:
  ready: [job/migrate]
  requests: [{match: {verb: patch, kind: Secret}, count: 0}]
