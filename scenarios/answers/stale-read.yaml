about: A stale read shows the old, healthy Deployment; the broken upgrade must not pass for it.
clouds: all
given:
  objects: [../../fixtures/hello.yaml]
  images:
    example.test/hello:2.0: {exits-with: 1}
subject:
  apply: ../../fixtures/hello-upgrade.yaml
faults:
  - stale-read: {for: 30s}
expect: {cause: container-exit}
control:
  # With no latency, the watch corrects the stale list before it is judged.
  clouds: [aws, gcp, azure, civo, digitalocean, vultr, akamai]
  engine: {ignore-stale-reads: false}
  expect: {outcome: succeeds}
