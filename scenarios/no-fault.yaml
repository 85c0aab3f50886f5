about: With nothing wrong, an install listed in the wrong order comes up.
clouds: all
subject:
  apply: ../fixtures/hello.yaml
expect:
  ready: [deployment/hello]
  order: [{kind: Namespace}, {kind: ConfigMap}, {kind: Deployment}]
