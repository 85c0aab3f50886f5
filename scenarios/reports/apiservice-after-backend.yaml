about: An APIService goes in only once its backend is ready.
clouds: all
given:
  images:
    example.test/webhook: {ready-after: 8s}
subject:
  apply: ../../fixtures/reports/apiservice/backend.yaml
expect:
  ready: [deployment/webhook, apiservice/v1beta1.admission.certmanager.k8s.io]
  requests:
    - {match: {verb: patch, kind: APIService}, before: 8s, count: 0}
    - {match: {verb: patch, kind: APIService}, before: 19s, count: 1}
control:
  engine: {backend-wait: 0s}
  expect:
    requests: [{match: {verb: patch, kind: APIService}, before: 8s, count: 1}]
