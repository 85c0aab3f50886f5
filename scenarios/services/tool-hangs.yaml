about: A tool that never ends is killed at the step's timeout.
given:
  programs: {tofu: {}}
subject:
  plan: ../../fixtures/services/tool.yaml
faults:
  - tool-fails: {hangs: true}
expect: {cause: tool-fails, says: did not finish within 20s, within: 21s}
