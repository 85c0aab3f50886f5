about: A Secret that cannot be read or written fails its step, and is not passed over.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - rbac-delayed: {until: never, match: {kind: Secret, name: dns-credentials}}
expect: {cause: rbac-delayed, steps: {secrets: failed, argocd: skipped}}
