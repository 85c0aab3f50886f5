about: A Vault that is sealed when its values are to be written is unsealed again.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - vault-sealed: {from: {step: vault-secrets}, times: 1}
expect: {steps: {vault-secrets: [waiting, done]}}
