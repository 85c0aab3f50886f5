define:
  - &settings {metadata: {name: a}, data: {k: v}}
behaviours:
  stale-update-conflicts:
    - POST /api/v1/~/configmaps: *settings
      as: first
    - MERGE /api/v1/~/configmaps/a: {data: {k: w}}
    - PUT /api/v1/~/configmaps/a: ${first}
      set: {data: {k: x}}
    - GET /api/v1/~/configmaps?watch=true&resourceVersion=${first.metadata.resourceVersion}:
      events: 1
    - DELETE /api/v1/~/configmaps/a
  open-watch-sees-a-whole-life:
    - GET /api/v1/~/configmaps?watch=true:
      open: changes
    - POST /api/v1/~/configmaps: {metadata: {generateName: a-}}
      as: made
    - DELETE /api/v1/~/configmaps/${made.metadata.name}
    - READ changes:
      events: 2
  node-port-service-as-a-table:
    - POST /api/v1/~/services: {metadata: {name: s}, spec: {type: NodePort, ports: [{port: 80}]}}
    - GET /api/v1/~/services:
      accept: table
  token-without-rights-is-forbidden:
    - POST /api/v1/~/serviceaccounts/default/token: {spec: {}}
      as: issued
    - GET /api/v1/~/secrets:
      token: ${issued.status.token}
  failed-pod:
    cluster: node
    images: {example.test/busybox: {exits-with: 3}}
    steps:
      - POST /api/v1/~/pods:
          metadata: {name: p}
          spec:
            restartPolicy: Never
            containers: [{name: c, image: "example.test/busybox:1", command: [sh, -c, exit 3]}]
      - GET /api/v1/~/pods/p:
        until: {status.phase: Failed, status.conditions.type=PodReadyToStartContainers.status: "False"}
