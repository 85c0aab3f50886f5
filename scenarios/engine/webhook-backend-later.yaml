about: A later step may bring a webhook's backend.
clouds: generic
subject:
  plan: ../../fixtures/engine/webhook-first.yaml
  inputs: {backend: brought}
expect: {ready: [deployment/guard], present: [validatingwebhookconfiguration/guard]}
