about: A run killed while Terraform makes the bot's login goes on, and shows its password nowhere.
clouds: generic
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {from: {step: users-terraform}, after: 700ms}
expect:
  outside: {"object */users.tfstate": 1, "object *.tflock": 0}
control:
  engine: {journal: false}
  expect: {outcome: fails, steps: {users-terraform: failed}}
