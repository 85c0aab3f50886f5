about: A root Application whose answer was lost is no failure, and nothing needs the cloud's program.
clouds: aws
subject: {plan: platform}
checks: discreet
faults:
  - reply-lost: {match: {kind: Application}}
  - exec-missing
expect: {present: application/registry}
