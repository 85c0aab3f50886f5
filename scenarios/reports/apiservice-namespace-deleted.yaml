about: Deleting the backend's namespace removes the APIService too, which would otherwise block it.
clouds: all
given:
  objects: [../../fixtures/reports/apiservice/backend.yaml]
subject:
  plan: ../../fixtures/reports/apiservice/delete-namespace.yaml
expect: {absent: [apiservice/v1beta1.admission.certmanager.k8s.io, namespace/certs], says: is deleted too}
control:
  engine: {remove-orphans: false}
  expect: {cause: apiservice-unavailable, present: [apiservice/v1beta1.admission.certmanager.k8s.io]}
