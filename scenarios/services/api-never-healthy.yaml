about: A health check that never succeeds fails its step, and the call is not made.
given:
  services: {console.example.test: {api: {}}}
subject:
  plan: ../../fixtures/outside/call.yaml
faults:
  - service-unavailable: {how: overloaded, until: never}
checks: [rerunnable, discreet]
expect: {cause: service-unavailable, says: /healthz, outside: {"thing *": 0}, within: 301s}
