about: With restartPolicy OnFailure, exit 132 is named as an illegal instruction at once.
clouds: all
subject:
  apply: ../../fixtures/reports/exit-132/job-on-failure.yaml
faults:
  - container-exit: {code: 132, image: "*/tools:3.14"}
expect:
  cause: container-exit
  within: 10s
  says: [illegal instruction, "image example.test/tools:3.14", on node]
control:
  engine: {fail-early: false}
  expect: {cause: container-exit, says: waited 5m}
