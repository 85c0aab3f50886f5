about: Terraform is killed with the repository made, no state written and the lock held. The next run goes on.
clouds: generic
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {from: {step: git-terraform}, after: 1500ms}
expect:
  outside: {"repository *": 1, "team *": 2, "object *.tflock": 0}
control:
  engine: {journal: false}
  expect: {cause: conflict, says: the state is locked}
