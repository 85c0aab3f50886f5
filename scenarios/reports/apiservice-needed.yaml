about: An install that needs the broken group waits for it, and then names the APIService.
clouds: all
subject:
  apply: ../../fixtures/reports/apiservice/needs-group.yaml
faults:
  - apiservice-unavailable: {name: v1beta1.admission.certmanager.k8s.io}
expect:
  cause: apiservice-unavailable
  steps: {apply: [waiting, failed]}
  says: [apiservice/v1beta1.admission.certmanager.k8s.io, ServiceNotFound]
  within: 3m10s
