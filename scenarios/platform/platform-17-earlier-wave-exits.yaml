about: A pod that exits 132 in a wave before Vault's is named, though Argo CD says only Progressing.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - container-exit: {code: 132, image: "*/cert-manager-webhook"}
expect: {cause: container-exit, says: [deployment/cert-manager-webhook, SIGILL, Application cert-manager], within: 1m}
