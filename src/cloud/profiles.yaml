# The built-in clouds. docs/clouds.md says which values are documented, which reported and which assumed.
- name: generic
  control-plane-node: true
  storage: &local {class: standard, provisioner: rancher.io/local-path, waits-for-consumer: true}
  load-balancer-after: 2s

- name: aws
  aliases: [eks]
  credential:
    exec:
      command: aws
      args: [--region, us-east-1, eks, get-token, --cluster-name, kubesquall]
      token-prefix: k8s-aws-v1.
      token-lifetime: 15m
      expiry-margin: 1m
  latency: 20ms
  node-labels: {eks.amazonaws.com/nodegroup: default, topology.kubernetes.io/region: us-east-1}
  zones: [us-east-1a, us-east-1b, us-east-1c]
  storage: {class: gp2, provisioner: ebs.csi.aws.com, missing: true, waits-for-consumer: true}
  load-balancer-after: 10s

- name: gcp
  aliases: [gke]
  credential:
    exec:
      command: gke-gcloud-auth-plugin
      install-hint: Install gke-gcloud-auth-plugin with `gcloud components install gke-gcloud-auth-plugin`.
      provide-cluster-info: true
      token-lifetime: 1h
  latency: 20ms
  reachable-ports: [443, 10250]
  node-labels: {cloud.google.com/gke-nodepool: default-pool, topology.kubernetes.io/region: us-central1}
  zones: [us-central1-a, us-central1-b, us-central1-c]
  storage: {class: standard-rwo, provisioner: pd.csi.storage.gke.io, waits-for-consumer: true}
  load-balancer-after: 45s

- name: azure
  aliases: [aks]
  credential:
    exec:
      command: kubelogin
      args: [get-token, --environment, AzurePublicCloud, --server-id, server, --client-id, client, --tenant-id, tenant]
      token-lifetime: 1h
  latency: 25ms
  idle: {after: 4m, then: silence}
  node-labels: {kubernetes.azure.com/agentpool: default, topology.kubernetes.io/region: eastus}
  zones: [eastus-1, eastus-2, eastus-3]
  storage: {class: default, provisioner: disk.csi.azure.com, waits-for-consumer: true}
  load-balancer-after: 20s

- name: civo
  credential: certificate
  latency: 30ms
  storage: {class: civo-volume, provisioner: csi.civo.com, waits-for-consumer: true}
  load-balancer-after: 30s

- name: digitalocean
  credential: {token-for: 7d}
  latency: 30ms
  storage: {class: do-block-storage, provisioner: dobs.csi.digitalocean.com}
  load-balancer-after: 2m

- name: vultr
  credential: certificate
  latency: 35ms
  storage: {class: vultr-block-storage, provisioner: block.csi.vultr.com}
  load-balancer-after: 90s

- name: akamai
  latency: 35ms
  storage: {class: linode-block-storage-retain, provisioner: linodebs.csi.linode.com}
  load-balancer-after: 15s

- name: k3s
  control-plane-node: true
  credential: certificate
  latency: 2ms
  storage: &k3s {class: local-path, provisioner: rancher.io/local-path, waits-for-consumer: true}
  load-balancer-after: 3s

- name: k3d
  control-plane-node: true
  credential: certificate
  nodes: 1
  storage: *k3s
  load-balancer-after: 3s

- name: kind
  control-plane-node: true
  credential: certificate
  nodes: 1
  storage: *local
