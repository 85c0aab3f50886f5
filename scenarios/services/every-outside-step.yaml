about: Every kind of step that reaches outside the cluster waits out an outage of every service.
given:
  programs: {git: simulated, tofu: simulated}
  services:
    releases.example.test: {downloads: {/tofu.zip: {zip: {tofu: the tool}}, /SHA256SUMS: {checksums: [/tofu.zip]}}}
    api.cloudflare.com: {dns: {provider: cloudflare, token: the-dns-token, zones: [example.test]}}
    resolver.example.test: resolver
    s3.example.test: {s3: {access-key: admin}}
    git.example.test: {git: {provider: gitea, token: the-git-token, owner: acme}}
    vault.example.test: vault
    console.example.test: {api: {token: the-api-token, ready-after: 30s}}
subject:
  plan: ../../fixtures/outside/all.yaml
faults:
  - service-unavailable
expect:
  outside:
    "repository *": 2
    "team *": 2
    "key *": 1
    "ref */gitops refs/heads/main: 1 commits": 1
    "file *": 2
    "object *.tfstate": 4
    "object *.tflock": 0
    "record *": 0
    thing clusters/staging: 1
control:
  engine: {retry-limit: 0s}
  expect: {cause: service-unavailable}
