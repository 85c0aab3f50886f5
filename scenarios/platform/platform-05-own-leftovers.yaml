about: The repository and the teams of a killed run are known as the plan's own.
clouds: generic
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {from: {step: git-terraform, is: done}}
expect:
  outside: {"repository *": 1, "team *": 2}
