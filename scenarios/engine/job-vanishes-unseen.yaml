about: A Job that completes and is deleted while its watch is dead still counts as complete.
clouds: generic
subject:
  apply: ../../fixtures/engine/short-lived-job.yaml
faults:
  - watch-silent: {match: {kind: Job}}
expect: {absent: [job/once], within: 30s}
