about: From a cluster or a cloud account to a GitOps platform. docs/platform.md is the manual.
instance: ${inputs.cluster-name}.${inputs.domain}

inputs:
  cloud:
    about: where the cluster runs
    one-of: [generic, aws, gcp, azure, civo, digitalocean, vultr, akamai, k3s, k3d, kind]
    default: generic
  cluster-name: {about: a name for the cluster, default: platform}
  domain: {about: "the DNS zone that the platform's sites are in, such as example.com"}
  region: {about: the cloud's region}
  project: {about: the project on gcp}
  resource-group: {about: "the zone's on azure, as SUBSCRIPTION/resourceGroups/GROUP"}
  kubeconfig: {about: the kubeconfig of the cluster that the cluster module is to adopt, path: true}

  git-provider: {about: the kind of git host, one-of: [github, gitlab, gitea], default: github}
  git-url: {about: "the git host's site, unless it is github.com or gitlab.com", default: ""}
  git-owner: {about: the organisation or group that gets the repositories and teams}
  git-token: {about: a token that may make repositories and teams there, secret: true}

  dns-token: {about: a token for the API of the zone's DNS provider, secret: true}
  dns-url: {about: "the address of the DNS provider's API, unless it is the usual one", default: ""}
  dns-resolver: {about: "the resolver that must see the zone, unless it is this machine's", default: ""}

  state-url: {about: the address of an S3-compatible store for Terraform's states}
  state-bucket: {about: a name for the bucket there}
  access-key: {about: "the store's access key; on aws it is used for Route 53 too"}
  secret-key: {about: the secret of that key, secret: true}
  seal-key: {about: "the KMS key that unseals Vault: on aws its id, and on gcp its name in the ring `vault`"}

  template: {about: "your own GitOps template, as a git URL or a folder", path: true, default: ""}
  template-ref: {about: "a branch, a tag or a commit of that template", default: ""}
  terraform: {about: "a folder with the modules git, cluster, vault and users", path: true, default: terraform}
  registry: {about: where the template's images are, default: example.test}
  tls-backup: {about: a folder of TLS Secrets from an earlier cluster, path: true, default: ""}
  vault-followers: {about: the Vault pods that join vault-0, default: vault-1 vault-2}
  vault-replicas: {about: how many Vault pods that makes, default: "3"}

  os: {about: "this machine's system, as the tools' downloads name it", one-of: [linux, darwin], default: linux}
  arch: {about: this machine's processor, one-of: [amd64, arm64], default: amd64}
  tofu-releases: {about: where OpenTofu is fetched from, default: "https://github.com/opentofu/opentofu/releases/download"}
  helm-releases: {about: where helm is fetched from, default: "https://get.helm.sh"}
  tofu-plugins: {about: "a folder of Terraform providers, instead of their registry", path: true, default: ""}

values:
  by: cloud
  default:
    dns: cloudflare
    dns-token: ${inputs.dns-token}
    dns-access-key: ""
    dns-secret-key: ""
    dns-account: ""
    state-url: ${inputs.state-url}
    state-region: us-east-1
    seal: shamir
    seal-stanza: ""
    addons: usual
    ingress: LoadBalancer
  aws:
    dns: route53
    dns-token: ""
    dns-access-key: ${inputs.access-key}
    dns-secret-key: ${inputs.secret-key}
    state-url: ""
    state-region: ${inputs.region}
    seal: awskms
    seal-stanza: seal "awskms" { region = "${inputs.region}", kms_key_id = "${inputs.seal-key}" }
    addons: aws
  gcp:
    dns: google
    dns-account: ${inputs.project}
    state-url: https://storage.googleapis.com
    seal: gcpckms
    seal-stanza: >-
      seal "gcpckms" { project = "${inputs.project}", region = "${inputs.region}", key_ring = "vault",
      crypto_key = "${inputs.seal-key}" }
  azure: {dns: azure, dns-account: "${inputs.resource-group}"}
  civo: {dns: civo, state-url: "https://objectstore.${inputs.region}.civo.com"}
  digitalocean: {dns: digitalocean, state-url: "https://${inputs.region}.digitaloceanspaces.com"}
  vultr: {dns: vultr, state-url: "https://${inputs.region}.vultrobjects.com"}
  akamai: {dns: linode, state-url: "https://${inputs.region}.linodeobjects.com"}
  k3d: {dns: inmemory, dns-token: ""}
  kind: {dns: inmemory, dns-token: "", ingress: NodePort}

steps:
  - name: tofu
    download:
      url: ${inputs.tofu-releases}/v1.11.5/tofu_1.11.5_${inputs.os}_${inputs.arch}.zip
      checksums: ${inputs.tofu-releases}/v1.11.5/tofu_1.11.5_SHA256SUMS
      member: tofu
      to: ${plan.state}/tools/tofu
      executable: true
      unless-installed: tofu

  - name: helm
    download:
      url: ${inputs.helm-releases}/helm-v4.2.0-${inputs.os}-${inputs.arch}.tar.gz
      checksums: ${inputs.helm-releases}/helm-v4.2.0-${inputs.os}-${inputs.arch}.tar.gz.sha256sum
      member: ${inputs.os}-${inputs.arch}/helm
      to: ${plan.state}/tools/helm
      executable: true
      unless-installed: helm

  - name: dns
    # A cluster on this machine has no public zone.
    when: {text: "${values.dns}", is-not: inmemory}
    timeout: 20m
    dns:
      provider: ${values.dns}
      zone: ${inputs.domain}
      token: ${values.dns-token}
      access-key: ${values.dns-access-key}
      secret-key: ${values.dns-secret-key}
      account: ${values.dns-account}
      url: ${inputs.dns-url}
      resolver: ${inputs.dns-resolver}

  - name: state
    bucket:
      name: ${inputs.state-bucket}
      url: ${values.state-url}
      region: ${values.state-region}
      access-key: ${inputs.access-key}
      secret-key: ${inputs.secret-key}
      mark: &mark kubesquall ${inputs.cluster-name}.${inputs.domain}

  - name: bot
    ssh-key: {comment: "kbot@${inputs.domain}"}

  - name: git
    needs: bot
    git-host:
      provider: ${inputs.git-provider}
      url: ${inputs.git-url}
      token: ${inputs.git-token}
      owner: ${inputs.git-owner}
      repositories: &repositories [gitops]
      teams: &teams [admins, developers]
      mark: *mark
      remove: true
      key: ${steps.bot.public}

  - name: template
    needs: git
    template:
      folder: gitops
      from: ${inputs.template}
      ref: ${inputs.template-ref}
      values:
        CLOUD: ${inputs.cloud}
        CLOUD_ADDONS: ${values.addons}
        CLUSTER_NAME: ${inputs.cluster-name}
        DNS_PROVIDER: ${values.dns}
        DOMAIN: ${inputs.domain}
        GITOPS_URL: &gitops ${steps.git.url}/gitops.git
        INGRESS_SERVICE_TYPE: ${values.ingress}
        REGISTRY: ${inputs.registry}
        VAULT_REPLICAS: ${inputs.vault-replicas}
        VAULT_SEAL: ${values.seal}
        VAULT_SEAL_STANZA: ${values.seal-stanza}

  - name: git-terraform
    needs: [tofu, state, git]
    tofu:
      <<: &tofu {program: "${steps.tofu.path}", plugins: "${inputs.tofu-plugins}"}
      module: ${inputs.terraform}/git
      backend:
        s3:
          <<: &backend
            bucket: ${steps.state.name}
            region: ${steps.state.region}
            endpoints: {s3: "${steps.state.url}"}
            use_path_style: true
            use_lockfile: true
            skip_credentials_validation: true
            skip_metadata_api_check: true
            skip_region_validation: true
            skip_requesting_account_id: true
            skip_s3_checksum: true
          key: git.tfstate
      env:
        <<: &state-keys {AWS_ACCESS_KEY_ID: "${inputs.access-key}", AWS_SECRET_ACCESS_KEY: "${inputs.secret-key}"}
        GIT_TOKEN: ${inputs.git-token}
      variables:
        host: ${inputs.git-provider}
        api: ${steps.git.api}
        owner: ${inputs.git-owner}
        owner_id: ${steps.git.owner-id}
        mark: ${steps.git.mark}
        round: ${steps.git.round}
        repositories: *repositories
        teams: *teams

  - name: push
    needs: [template, git-terraform]
    push: {folder: "${steps.template.folder}", url: *gitops, user: "${steps.git.user}", token: "${inputs.git-token}"}

  - name: cluster-terraform
    # A cluster costs money, so it comes after all that may be refused.
    needs: [dns, helm, push]
    timeout: 1h
    tofu:
      <<: *tofu
      module: ${inputs.terraform}/cluster
      backend: {s3: {<<: *backend, key: cluster.tfstate}}
      env: *state-keys
      variables: {given_kubeconfig: "${inputs.kubeconfig}", kubeconfig: "${plan.state}/kubeconfig"}
      kubeconfig: kubeconfig

  - name: cluster-ready
    needs: cluster-terraform
    namespace: kube-system
    timeout: 15m
    wait: deployment/k8s-app=kube-dns

  - name: secrets
    needs: cluster-ready
    secret:
      - name: gitops
        namespace: argocd
        labels: {argocd.argoproj.io/secret-type: repository}
        data: {url: *gitops, username: "${steps.git.user}", password: "${inputs.git-token}"}
      - name: dns-credentials
        namespace: external-dns
        data: &dns-credentials
          DNS_TOKEN: ${values.dns-token}
          AWS_ACCESS_KEY_ID: ${values.dns-access-key}
          AWS_SECRET_ACCESS_KEY: ${values.dns-secret-key}

  - name: tls-restore
    needs: cluster-ready
    restore: ${inputs.tls-backup}

  - name: argocd
    needs: [secrets, tls-restore]
    namespace: argocd
    timeout: 10m
    helm: {program: "${steps.helm.path}", release: argocd, chart: "${steps.template.folder}/charts/argocd"}

  - name: argocd-login
    needs: argocd
    namespace: argocd
    argocd: {pod: app.kubernetes.io/name=argocd-server}

  - name: registry
    needs: argocd-login
    namespace: argocd
    argocd:
      application: registry
      repository: *gitops
      path: registry
      revision: main
      commit: ${steps.push.commit}
      wait: false

  - name: vault-wait
    needs: registry
    namespace: argocd
    timeout: 20m
    argocd: {application: registry, commit: "${steps.push.commit}", until: vault/statefulset/vault}

  - name: vault
    needs: vault-wait
    namespace: vault
    vault: {pod: vault-0, followers: "${inputs.vault-followers}", keep-unsealed: true}

  - name: vault-forward
    needs: vault
    namespace: vault
    forward: {pod: vault-0, port: 8200}

  - name: vault-terraform
    needs: vault-forward
    tofu:
      <<: *tofu
      module: ${inputs.terraform}/vault
      backend: {s3: {<<: *backend, key: vault.tfstate}}
      env: &vault-access
        <<: *state-keys
        VAULT_ADDR: ${steps.vault-forward.url}
        VAULT_TOKEN: ${steps.vault.root-token}
      adopt: {vault_mount.secret: secret, vault_auth_backend.userpass: userpass}
      # What it makes goes with Vault.
      keep: true

  - name: vault-secrets
    needs: vault-terraform
    namespace: vault
    vault:
      pod: vault-0
      followers: ${inputs.vault-followers}
      values:
        external-dns: *dns-credentials
        git: {token: "${inputs.git-token}", ssh-key: "${steps.bot.private}"}

  - name: users-terraform
    needs: vault-secrets
    tofu:
      <<: *tofu
      module: ${inputs.terraform}/users
      backend: {s3: {<<: *backend, key: users.tfstate}}
      env: *vault-access
      variables: {bot: kbot}
      generate: [bot_password]
      keep: true

  - name: final-wait
    needs: users-terraform
    namespace: argocd
    timeout: 1h
    argocd: {application: registry, commit: "${steps.push.commit}"}

  - name: record
    needs: final-wait
    apply:
      objects:
        - apiVersion: v1
          kind: Namespace
          metadata: {name: platform, labels: {app.kubernetes.io/managed-by: kubesquall}}
        # It says where the credentials are, and holds none.
        - apiVersion: v1
          kind: ConfigMap
          metadata: {name: record, namespace: platform}
          data:
            cloud: ${inputs.cloud}
            cluster-name: ${inputs.cluster-name}
            domain: ${inputs.domain}
            gitops: *gitops
            state: ${steps.state.url}/${steps.state.name}
            vault-keys: vault/secret/vault-keys

  - name: services
    needs: record
    apply:
      objects:
        - apiVersion: v1
          kind: ConfigMap
          metadata: {name: services, namespace: platform}
          data:
            git: ${steps.git.url}
            argocd: https://argocd.${inputs.domain}
            console: https://console.${inputs.domain}
            vault: https://vault.${inputs.domain}
            workflows: https://workflows.${inputs.domain}

  - name: virtual-clusters
    needs: services
    namespace: argocd
    timeout: 20m
    argocd:
      application: virtual-clusters
      repository: *gitops
      path: virtual-clusters
      revision: main
      commit: ${steps.push.commit}
