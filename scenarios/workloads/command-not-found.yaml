about: A command that is not in the image is named.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - command-not-found
expect: {cause: command-not-found, within: 30s}
