about: What a call makes is waited for, also by the run after a kill, which does not make it again.
given:
  services: {console.example.test: {api: {ready-after: 1h}}}
subject:
  plan: ../../fixtures/outside/call.yaml
faults:
  - subject-killed: {effect: 1}
checks: discreet
expect: {cause: never-ready, says: clusters/staging, outside: {"thing *": 1}}
