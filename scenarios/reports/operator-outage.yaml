about: The API server is away for two minutes in the middle of the install.
clouds: all
subject:
  plan: ../../fixtures/reports/operator/install.yaml
  inputs: {pull-secret: '{"auths": {"example.test": {"password": "swordfish"}}}', licence: key-0123456789}
  beside: [../../fixtures/reports/operator/follower.yaml]
faults:
  - apiserver-restart: {from: {step: operator}, for: 2m}
# Real controllers back off during the outage, and may need two minutes more. The `prompt` check times the engine.
expect: {ready: [deployment/operator], present: [licence/default], within: 5m}
control:
  engine: {retry-limit: 1m}
  expect: {cause: apiserver-restart}
