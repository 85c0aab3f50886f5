about: A token that expires between discovery and the restart is fetched again.
clouds: all
given:
  objects: [../../fixtures/reports/exec-auth/argocd.yaml]
subject:
  plan: ../../fixtures/reports/exec-auth/restart.yaml
faults:
  - token-expires: {match: {verb: patch}}
expect: {ready: [deployment/argocd-applicationset-controller]}
control:
  engine: {refresh-credentials: false}
  expect: {cause: token-expires}
