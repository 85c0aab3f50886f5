about: Pods that an earlier run left crashing are judged on a fresh attempt.
clouds: generic
given:
  objects: [../../fixtures/hello.yaml]
  images:
    example.test/hello: {exits-with: 1}
subject:
  apply: ../../fixtures/hello.yaml
expect: {cause: container-exit, requests: [{match: {verb: delete, kind: Pod}, count: 2}]}
control:
  engine: {restart-failed: false}
  expect: {cause: container-exit, requests: [{match: {verb: delete}, count: 0}]}
