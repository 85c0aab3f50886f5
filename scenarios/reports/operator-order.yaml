about: The pull secret precedes the operator, and the licence follows it.
clouds: all
given:
  images:
    example.test/operator: {starts-after: 15s}
subject:
  plan: ../../fixtures/reports/operator/install.yaml
  inputs: {pull-secret: '{"auths": {"example.test": {"password": "swordfish"}}}', licence: key-0123456789}
expect:
  ready: [deployment/operator]
  present: [licence/default]
  order: [{kind: Secret}, {kind: Deployment}, {step: licence}]
  requests: [{match: {step: licence}, before: 15s, count: 0}]
  never-says: [swordfish, key-0123456789]
