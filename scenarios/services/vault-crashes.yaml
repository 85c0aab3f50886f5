about: A Vault whose container keeps exiting is reported long before the step's timeout.
given:
  images: {example.test/vault: {serves: vault}}
subject:
  plan: ../../fixtures/services/vault.yaml
faults:
  - container-exit: {code: 3}
expect: {cause: container-exit, says: exited with code 3, within: 40s}
