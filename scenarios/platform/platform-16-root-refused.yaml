about: A root Application that cannot be made fails its own step.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - admission-denied: {match: {kind: Application}}
expect: {cause: admission-denied, steps: {registry: failed, vault-wait: skipped}}
