about: A plan that ends without having brought a webhook's backend has failed.
clouds: generic
subject:
  plan: ../../fixtures/engine/webhook-first.yaml
  inputs: {backend: forgotten}
expect: {outcome: fails, cause: webhook-unavailable, says: step register failed, within: 1m}
