apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.kubectl.example.test}
spec:
  group: kubectl.example.test
  scope: Namespaced
  names: {plural: widgets, kind: Widget, shortNames: [wd]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
      additionalPrinterColumns:
        - {name: Size, type: integer, jsonPath: .spec.size}
        - {name: Colour, type: string, jsonPath: .spec.colour, priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          description: A widget.
          properties:
            status: {type: object, properties: {size: {type: integer}}}
            spec:
              type: object
              description: What the widget should be.
              x-kubernetes-validations: [{rule: self.size <= 10, message: ten is the most}]
              properties:
                size: {type: integer, description: How many parts it has.}
                colour: {type: string, default: blue}
