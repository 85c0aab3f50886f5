about: An object that the plan's own aggregated API does not serve is blamed on that API, and not on a CRD.
clouds: generic
subject:
  apply: [../../fixtures/engine/guard.yaml, ../../fixtures/engine/aggregated.yaml]
expect: {outcome: fails, says: apiservice/v1.guard.example.test, never-says: crd, within: 1m}
