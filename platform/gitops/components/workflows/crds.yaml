# The kinds of Argo Workflows.
apiVersion: v1
kind: List
items:
  - &crd
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: workflows.argoproj.io}
    spec:
      group: argoproj.io
      scope: Namespaced
      names: {kind: Workflow, plural: workflows}
      versions: &open
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - <<: *crd
    metadata: {name: workflowtemplates.argoproj.io}
    spec:
      group: argoproj.io
      scope: Namespaced
      names: {kind: WorkflowTemplate, plural: workflowtemplates}
      versions: *open
  - <<: *crd
    metadata: {name: clusterworkflowtemplates.argoproj.io}
    spec:
      group: argoproj.io
      scope: Cluster
      names: {kind: ClusterWorkflowTemplate, plural: clusterworkflowtemplates}
      versions: *open
  - <<: *crd
    metadata: {name: cronworkflows.argoproj.io}
    spec: {group: argoproj.io, scope: Namespaced, names: {kind: CronWorkflow, plural: cronworkflows}, versions: *open}
  - <<: *crd
    metadata: {name: workflowtaskresults.argoproj.io}
    spec:
      group: argoproj.io
      scope: Namespaced
      names: {kind: WorkflowTaskResult, plural: workflowtaskresults}
      versions: *open
