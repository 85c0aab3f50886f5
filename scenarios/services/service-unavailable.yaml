about: A download server that refuses connections for a while is waited out.
clouds: all
given:
  services:
    releases.example.test: {downloads: {/latest: {redirect: "https://files.example.test/tool-1.2"}}}
    files.example.test: {downloads: {/tool-1.2: the tool}}
subject:
  plan: ../../fixtures/services/download.yaml
faults:
  - service-unavailable
control:
  engine: {retry-limit: 0s}
  expect: {cause: service-unavailable, says: refused}
