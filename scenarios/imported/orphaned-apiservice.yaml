# Imported from ../../fixtures/reports/orphaned-apiservice/report.txt. It passes while the reported failure shows.
# To test an installer against that failure, make it the subject, and drop `engine` and `expect`.
about: The apiservice-unavailable that kubectl reported.
tags:
- imported
clouds:
- generic
given:
  objects:
  - ../../fixtures/reports/orphaned-apiservice/given.yaml
subject:
  plan: ../../fixtures/reports/orphaned-apiservice/plan.yaml
faults:
- apiservice-unavailable:
    backend: no-service
    name: v1beta1.admission.certmanager.k8s.io
expect:
  cause: apiservice-unavailable
  says:
  - v1beta1.admission.certmanager.k8s.io
  - namespace/certs
checks: []
