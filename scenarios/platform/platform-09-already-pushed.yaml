about: A push that has landed counts as done in the next run.
clouds: generic
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {from: {step: push, is: done}}
expect:
  outside: {"ref */gitops refs/heads/main: 1 commits": 1}
