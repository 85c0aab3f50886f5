about: An install whose backend never turns ready takes its APIService out again.
clouds: all
given:
  images:
    example.test/webhook: {fails: never-ready}
subject:
  apply: ../../fixtures/reports/apiservice/backend.yaml
engine: {timeout: 1m}
expect:
  cause: never-ready
  absent: [apiservice/v1beta1.admission.certmanager.k8s.io]
  requests: [{match: {verb: patch, kind: APIService}, before: 25s, count: 1}]
control:
  engine: {remove-orphans: false}
  expect: {outcome: fails, present: [apiservice/v1beta1.admission.certmanager.k8s.io]}
