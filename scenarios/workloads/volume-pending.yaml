about: A claim whose provisioner is not installed is named.
clouds: all
subject:
  apply: ../../fixtures/database.yaml
faults:
  - volume-pending
expect: {cause: volume-pending, says: absent.csi.example.com}
