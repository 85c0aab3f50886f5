# What a scenario of `plan: platform` has unless it says otherwise: an account with every cloud, and a bare machine.
inputs:
  domain: example.test
  region: region-1
  kubeconfig: /home/user/.kube/config
  git-owner: acme
  git-token: the-git-token
  dns-token: the-dns-token
  project: acme
  resource-group: acme/resourceGroups/dns
  state-url: https://s3.example.test
  state-bucket: platform-state
  access-key: the-access-key
  secret-key: the-secret-key
  seal-key: vault-unseal
  tofu-releases: https://releases.example.test
  helm-releases: https://releases.example.test

images:
  example.test/argocd: {serves: argocd}
  example.test/vault: {serves: vault}

programs: {git: simulated, helm: simulated, tofu: simulated}

services:
  releases.example.test:
    downloads:
      /v1.11.5/tofu_1.11.5_linux_amd64.zip: {zip: {tofu: OpenTofu}}
      /v1.11.5/tofu_1.11.5_SHA256SUMS: {checksums: [/v1.11.5/tofu_1.11.5_linux_amd64.zip]}
      /helm-v4.2.0-linux-amd64.tar.gz: {tar-gz: {linux-amd64/helm: Helm}}
      /helm-v4.2.0-linux-amd64.tar.gz.sha256sum: {checksums: [/helm-v4.2.0-linux-amd64.tar.gz]}

  github.com: {git: {provider: github, token: the-git-token, owner: acme}}
  gitlab.com: {git: {provider: gitlab, token: the-git-token, owner: acme}}

  resolver.example.test: resolver
  api.cloudflare.com: {dns: {<<: &zone {token: the-dns-token, zones: [example.test], spreads-in: 3s}, provider: cloudflare}}
  api.civo.com: {dns: {<<: *zone, provider: civo}}
  api.digitalocean.com: {dns: {<<: *zone, provider: digitalocean}}
  api.linode.com: {dns: {<<: *zone, provider: linode}}
  api.vultr.com: {dns: {<<: *zone, provider: vultr}}
  dns.googleapis.com: {dns: {<<: *zone, provider: google}}
  management.azure.com: {dns: {<<: *zone, provider: azure}}
  route53.amazonaws.com: {dns: {<<: *zone, token: the-access-key, provider: route53}}

  s3.example.test: &store {s3: {access-key: the-access-key}}
  s3.region-1.amazonaws.com: *store
  storage.googleapis.com: *store
  objectstore.region-1.civo.com: *store
  region-1.digitaloceanspaces.com: *store
  region-1.linodeobjects.com: *store
  region-1.vultrobjects.com: *store
