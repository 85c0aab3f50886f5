about: Told not to wait, the engine still starts no workload whose CRD was refused.
clouds: generic
subject: {apply: [../../fixtures/hello.yaml, ../../fixtures/engine/crd.yaml], wait: false}
faults:
  - latency: {delay: 1s, match: {kind: CustomResourceDefinition}}
  - request-too-large: {match: {kind: CustomResourceDefinition}}
expect: {cause: request-too-large, absent: deployment/hello}
