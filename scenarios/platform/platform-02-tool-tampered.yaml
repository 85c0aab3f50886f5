about: A tool whose archive is not the published one is not unpacked, and nothing that needs it runs.
clouds: generic
given:
  services:
    releases.example.test:
      downloads:
        /v1.11.5/tofu_1.11.5_linux_amd64.zip: {zip: {tofu: something else}}
        /published/tofu_1.11.5_linux_amd64.zip: {zip: {tofu: OpenTofu}}
        /v1.11.5/tofu_1.11.5_SHA256SUMS: {checksums: [/published/tofu_1.11.5_linux_amd64.zip]}
subject: {plan: platform}
checks: discreet
expect:
  cause: checksum-mismatch
  steps: {tofu: failed, git-terraform: skipped}
