about: A host that never resolves ends the step at the retry limit, and is named.
given:
  services:
    releases.example.test: {downloads: {/latest: {redirect: "https://files.example.test/tool-1.2"}}}
    files.example.test: {downloads: {/tool-1.2: the tool}}
subject:
  plan: ../../fixtures/services/download.yaml
faults:
  - service-unavailable: {how: unresolved, until: never}
expect: {cause: service-unavailable, says: [releases.example.test, lookup], within: 200s}
