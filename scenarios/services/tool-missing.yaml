about: A tool that is not installed blocks its step at once.
subject:
  plan: ../../fixtures/services/tool.yaml
expect: {outcome: blocked, cause: tool-missing, says: tofu, within: 1s}
