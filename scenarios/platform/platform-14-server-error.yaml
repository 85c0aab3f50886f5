about: A server that keeps failing one of helm's requests is named as the cause.
clouds: generic
subject: {plan: platform}
engine: {retry-limit: 40s}
faults:
  - server-error: {until: never, match: {kind: namespaces, name: argocd, verb: patch}}
expect: {cause: server-error, steps: {argocd: failed}}
