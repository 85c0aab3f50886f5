about: An APIService that has lost its backend holds up neither helm, nor Argo CD, nor the engine.
clouds: kind
subject: {plan: platform}
checks: discreet
faults: [apiservice-unavailable]
control:
  engine: {discovery: strict}
  expect: {cause: apiservice-unavailable}
