about: Port-forwards that drop under Terraform are opened again.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - port-forward-drops: {from: {step: vault-terraform}, times: 2}
