about: Where the plan lists a fallback image, the engine uses it, says so and succeeds.
clouds: all
subject:
  plan: ../../fixtures/reports/exit-132/with-fallback.yaml
faults:
  - container-exit: {code: 132, image: "*/tools:3.14"}
expect:
  ready: [job/pre-install, deployment/hello]
  says: ["used the fallback image example.test/tools:3.10", illegal instruction]
control:
  engine: {fallback-images: false}
  expect: {cause: container-exit, absent: [deployment/hello], steps: {install: [skipped]}}
