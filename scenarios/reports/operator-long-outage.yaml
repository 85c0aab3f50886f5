about: An outage longer than the retry limit fails the step, and is named.
clouds: all
subject:
  plan: ../../fixtures/reports/operator/install.yaml
  inputs: {pull-secret: '{"auths": {"example.test": {"password": "swordfish"}}}', licence: key-0123456789}
faults:
  - apiserver-restart: {from: {step: operator}, for: 10m}
expect:
  cause: apiserver-restart
  says: [cannot connect to the API server, attempts in 3m]
  within: 3m15s
control:
  engine: {retry-limit: 15m}
  expect: {ready: [deployment/operator]}
