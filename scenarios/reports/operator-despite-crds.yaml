about: The operator is installed even though its CRDs are refused.
clouds: all
subject:
  plan: ../../fixtures/reports/operator/install.yaml
  inputs: {pull-secret: '{"auths": {"example.test": {"password": "swordfish"}}}', licence: key-0123456789}
faults:
  - request-too-large: {match: {step: crds}}
expect:
  cause: request-too-large
  ready: [deployment/operator]
  steps: {crds: [failed], operator: [done], licence: [skipped]}
control:
  engine: {independent-steps: false}
  expect: {cause: request-too-large, absent: [deployment/operator]}
