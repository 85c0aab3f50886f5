namePrefix: blue-
configMapGenerator:
  - name: flags
    literals: [fast=true]
