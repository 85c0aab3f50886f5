about: An Argo CD server that cannot start fails the install.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - image-pull-fails: {match: {name: argocd-server}}
expect: {cause: image-pull-fails, says: deployment/argocd-server, steps: {argocd: failed}}
