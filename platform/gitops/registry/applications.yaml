# The root Application syncs this folder. Each wave starts once the one before is healthy.
apiVersion: v1
kind: List
items:
  - &application
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: foundation, annotations: {argocd.argoproj.io/sync-wave: "0"}}
    spec: &spec
      project: default
      source: &source {repoURL: "<GITOPS_URL>", targetRevision: main, path: components/foundation}
      destination: &destination {server: "https://kubernetes.default.svc", namespace: kube-system}
      syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [ServerSideApply=true]}
  - <<: *application
    metadata: {name: cloud, annotations: {argocd.argoproj.io/sync-wave: "0"}}
    spec:
      <<: *spec
      source: {<<: *source, path: clouds/<CLOUD_ADDONS>}
      destination: {<<: *destination, namespace: kube-system}
  - <<: *application
    metadata: {name: cert-manager, annotations: {argocd.argoproj.io/sync-wave: "10"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/cert-manager}
      destination: {<<: *destination, namespace: cert-manager}
  - <<: *application
    metadata: {name: ingress, annotations: {argocd.argoproj.io/sync-wave: "10"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/ingress}
      destination: {<<: *destination, namespace: ingress}
  - <<: *application
    metadata: {name: external-dns, annotations: {argocd.argoproj.io/sync-wave: "10"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/external-dns}
      destination: {<<: *destination, namespace: external-dns}
  - <<: *application
    metadata: {name: metrics-server, annotations: {argocd.argoproj.io/sync-wave: "10"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/metrics-server}
      destination: {<<: *destination, namespace: kube-system}
  - <<: *application
    metadata: {name: issuers, annotations: {argocd.argoproj.io/sync-wave: "20"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/issuers}
      destination: {<<: *destination, namespace: cert-manager}
  - <<: *application
    metadata: {name: vault, annotations: {argocd.argoproj.io/sync-wave: "20"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/vault}
      destination: {<<: *destination, namespace: vault}
  - <<: *application
    metadata: {name: external-secrets, annotations: {argocd.argoproj.io/sync-wave: "30"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/external-secrets}
      destination: {<<: *destination, namespace: external-secrets}
  - <<: *application
    metadata: {name: crossplane, annotations: {argocd.argoproj.io/sync-wave: "40"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/crossplane}
      destination: {<<: *destination, namespace: crossplane}
  - <<: *application
    metadata: {name: workflows, annotations: {argocd.argoproj.io/sync-wave: "40"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/workflows}
      destination: {<<: *destination, namespace: workflows}
  - <<: *application
    metadata: {name: console, annotations: {argocd.argoproj.io/sync-wave: "40"}}
    spec:
      <<: *spec
      source: {<<: *source, path: components/console}
      destination: {<<: *destination, namespace: console}
