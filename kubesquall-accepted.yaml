# Findings of `scripts/explore-plan` that do not count.
- name: "*-vault-keys-lost"
  reason: Vault gives out its keys once. If that answer is lost, the plan says so and wipes nothing.
