about: A tool that fails once is run again.
given:
  programs: {tofu: {}}
subject:
  plan: ../../fixtures/services/tool.yaml
faults:
  - tool-fails: {program: tofu, times: 1}
control:
  engine: {patience: 0s}
  expect: {cause: tool-fails}
