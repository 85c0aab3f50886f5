about: A hook of Argo CD's chart that dies is named at once, not at helm's timeout.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - container-exit: {code: 132}
expect: {cause: container-exit, says: [job/argocd-redis-init, SIGILL, a hook of the release argocd], within: 1m}
