about: A Job that completes and expires while no run is watching is known by its events, and is not run again.
clouds: generic
given:
  images: {example.test/once: {starts-after: 10ms, exits-with: 0, exits-after: 10ms}}
subject:
  plan: ../../fixtures/engine/expiring-job.yaml
faults:
  - subject-killed: {effect: 1}
  - connection-refused: {from: 500ms, for: 30s}
expect:
  says: completed earlier and has expired
  requests: [{match: {verb: patch, kind: Job}, count: 1}]
