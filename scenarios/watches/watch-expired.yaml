about: Watches are told that their resource version is too old.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - watch-expired: {times: 3}
expect: {ready: [deployment/hello]}
control:
  engine: {resume-watches: false}
  expect: {cause: watch-expired}
