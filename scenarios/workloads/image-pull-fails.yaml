about: An image that cannot be pulled is named.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - image-pull-fails
expect: {cause: image-pull-fails, within: 45s, says: example.test/hello:1.0}
