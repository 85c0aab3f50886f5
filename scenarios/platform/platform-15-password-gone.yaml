about: An Argo CD whose first password has been changed and deleted does not hold the plan up.
clouds: kind
subject: {plan: platform}
checks: discreet
given:
  objects:
    - {apiVersion: v1, kind: Namespace, metadata: {name: argocd}}
    - apiVersion: v1
      kind: Secret
      metadata: {name: argocd-secret, namespace: argocd, annotations: {meta.helm.sh/release-name: argocd}}
      stringData: {admin.password: the hash of another password}
expect: {absent: secret/argocd-initial-admin-secret, says: did not log in}
