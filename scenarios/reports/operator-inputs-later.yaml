about: The run goes on once the missing inputs are given.
clouds: all
subject:
  plan: ../../fixtures/reports/operator/install.yaml
  later:
    after: 2m
    inputs: {pull-secret: '{"auths": {"example.test": {"password": "swordfish"}}}', licence: key-0123456789}
expect:
  ready: [deployment/operator]
  present: [licence/default]
  steps: {pull-secret: [blocked, done], licence: [blocked, done]}
  requests: [{match: {step: crds, verb: patch}, before: 10s, count: 2}]
  within: 2m30s
control:
  engine: {inputs-wait: 0s}
  expect: {outcome: blocked, cause: input-missing}
