about: A resumed run goes on with the key that the killed one registered.
clouds: generic
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {from: {step: git, is: done}}
expect:
  outside: {"key *": 1}
control:
  engine: {journal: false}
  expect: {outcome: succeeds, outside: {"key *": 2}}
