about: Watches end early with no error.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - watch-closed: {times: 3}
expect: {ready: [deployment/hello]}
control:
  engine: {resume-watches: false}
  expect: {cause: watch-closed}
