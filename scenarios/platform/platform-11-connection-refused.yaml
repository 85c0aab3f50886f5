about: A cluster that refuses connections just after it is made is waited for.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - connection-refused: {from: {step: cluster-ready}, for: 40s}
expect: {steps: {cluster-ready: [waiting, done]}}
control:
  engine: {retry-limit: 0s}
  expect: {cause: connection-refused}
