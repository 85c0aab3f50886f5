about: A namespace deletion that the APIService blocks names it.
clouds: all
given:
  objects:
    - {apiVersion: v1, kind: Namespace, metadata: {name: certs}}
subject:
  plan: ../../fixtures/reports/apiservice/delete-namespace.yaml
faults:
  - apiservice-unavailable: {name: v1beta1.admission.certmanager.k8s.io}
expect:
  cause: apiservice-unavailable
  steps: {delete: [waiting, failed]}
  says: [namespace/certs, APIService v1beta1.admission.certmanager.k8s.io]
  within: 3m20s
