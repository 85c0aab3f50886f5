about: The CRDs are installed even though the operator is refused.
clouds: all
subject:
  plan: ../../fixtures/reports/operator/install.yaml
  inputs: {pull-secret: '{"auths": {"example.test": {"password": "swordfish"}}}', licence: key-0123456789}
faults:
  - admission-denied: {match: {step: operator}}
expect:
  cause: admission-denied
  steps: {crds: [done], operator: [failed], licence: [skipped]}
