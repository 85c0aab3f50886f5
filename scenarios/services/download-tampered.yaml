about: A download with another checksum is refused at once.
given:
  services:
    releases.example.test: {downloads: {/latest: another tool}}
subject:
  plan: ../../fixtures/services/download.yaml
expect: {cause: checksum-mismatch, within: 1s}
