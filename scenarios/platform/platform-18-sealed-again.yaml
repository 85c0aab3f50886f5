about: A Vault that is sealed under Terraform, which cannot unseal it, is unsealed again.
clouds: kind
subject: {plan: platform}
checks: discreet
faults: [vault-sealed]
expect: {steps: {vault-terraform: [waiting, done]}}
