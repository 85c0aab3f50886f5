about: A log that quotes a Secret which the engine never wrote is shown without its value.
clouds: generic
given:
  objects:
    - {apiVersion: v1, kind: Secret, metadata: {name: database, namespace: default}, stringData: {password: correct-horse}}
  images:
    example.test/shop: {exits-with: 1, logs: [login failed for password correct-horse]}
subject:
  apply: ../../fixtures/engine/shop.yaml
expect: {cause: container-exit, says: "login failed for password [redacted]", never-says: correct-horse, within: 30s}
