about: Without a kubeconfig, the installer and a follower both wait and make no call.
clouds: all
subject:
  plan: ../../fixtures/reports/operator/install.yaml
  inputs: {pull-secret: '{"auths": {"example.test": {"password": "swordfish"}}}', licence: key-0123456789}
  beside: [../../fixtures/reports/operator/follower.yaml]
faults:
  - kubeconfig-missing: {for: 1m}
expect:
  ready: [deployment/operator]
  steps: {crds: [waiting, done], follow: [waiting, done]}
  requests:
    - {before: 1m, count: 0}
    - {match: {step: follow, verb: patch}, count: 0}
control:
  engine: {kubeconfig-wait: 0s}
  expect: {cause: kubeconfig-missing, requests: [{count: 0}]}
