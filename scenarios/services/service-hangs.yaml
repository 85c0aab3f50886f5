about: A connection to the host behind a redirect that is never answered is given up and tried again.
given:
  services:
    releases.example.test: {downloads: {/latest: {redirect: "https://files.example.test/tool-1.2"}}}
    files.example.test: {downloads: {/tool-1.2: the tool}}
subject:
  plan: ../../fixtures/services/download.yaml
faults:
  - service-unavailable: {host: files.*, how: hangs, times: 1}
control:
  engine: {retry-limit: 0s}
  expect: {cause: service-unavailable, says: [files.example.test, timed out]}
