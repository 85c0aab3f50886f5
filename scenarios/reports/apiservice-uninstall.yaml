about: A delete removes the APIService before its backend.
clouds: all
given:
  objects: [../../fixtures/reports/apiservice/backend.yaml]
subject:
  plan: ../../fixtures/reports/apiservice/uninstall.yaml
expect:
  absent: [apiservice/v1beta1.admission.certmanager.k8s.io, namespace/certs]
  order:
    - {verb: delete, kind: APIService}
    - {verb: delete, kind: Deployment}
    - {verb: delete, kind: Service}
    - {verb: delete, kind: Namespace}
