about: The states are in the bucket, so a run with no journal finds the bucket, the repository and the teams again.
clouds: generic
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {from: {step: cluster-terraform, is: done}}
expect:
  outside: {"object */*.tfstate": 4, "repository *": 1, "ref * 1 commits": 1}
engine: {journal: false}
