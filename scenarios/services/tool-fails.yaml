about: A tool that keeps failing is reported with its exit code and last words, without the secret in them.
clouds: all
given:
  programs: {tofu: {}}
subject:
  plan: ../../fixtures/services/tool.yaml
faults:
  - tool-fails: {code: 3, stderr: the key correct-horse was refused}
expect:
  cause: tool-fails
  says: [tofu, exit code 3, "the key [redacted] was refused"]
  never-says: correct-horse
  within: 30s
