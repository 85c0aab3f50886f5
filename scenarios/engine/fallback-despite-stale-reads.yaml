about: A failed Job that still reads as absent is replaced all the same.
clouds: generic
subject:
  plan: ../../fixtures/reports/exit-132/with-fallback.yaml
faults:
  - container-exit: {code: 132, image: "*/tools:3.14"}
  - stale-read: {for: 10s}
expect: {ready: [job/pre-install, deployment/hello]}
control:
  engine: {ignore-stale-reads: false}
