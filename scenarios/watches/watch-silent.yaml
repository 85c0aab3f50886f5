about: The watch on the Deployment stays open but brings nothing.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - watch-silent: {match: {kind: Deployment}}
expect: {ready: [deployment/hello], within: 1m}
control:
  engine: {resume-watches: false}
  expect: {cause: watch-silent}
