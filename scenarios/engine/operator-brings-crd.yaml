about: A kind whose CRD an operator in the plan creates is waited for.
clouds: generic
given:
  images:
    example.test/operator:
      starts-after: 20s
      creates:
        - apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: gadgets.example.test}
          spec:
            group: example.test
            scope: Cluster
            names: {kind: Gadget, plural: gadgets}
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
subject:
  apply: ../../fixtures/engine/operator-brings-crd.yaml
expect: {present: [gadget/first], within: 45s}
