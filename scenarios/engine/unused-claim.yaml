about: A claim that binds only when a pod uses it is not waited for.
clouds: generic
subject:
  apply: ../../fixtures/engine/unused-claim.yaml
expect: {present: [persistentvolumeclaim/spare], within: 5s}
