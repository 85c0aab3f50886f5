about: Helm would wait for ever for an answer that never comes, so the engine sets its deadlines.
clouds: azure
subject: {plan: platform}
faults:
  - reply-lost: {then: hangs, times: 1, match: {kind: secrets, verb: update, name: sh.helm.release.v1.argocd.v1}}
control:
  engine: {answer-timeout: 1h}
  expect: {outcome: fails}
