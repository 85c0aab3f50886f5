about: Mounts that a killed Terraform made, and that its state lacks, are adopted instead of collided with.
clouds: generic
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {from: {step: vault-terraform}, after: 2500ms}
expect:
  outside: {"object */vault.tfstate": 1, "object *.tflock": 0}
control:
  engine: {journal: false}
  expect: {outcome: fails, steps: {vault-terraform: failed}}
