about: A restart needs neither kubectl nor a cloud CLI; where there is no other way to a token, it is blocked before any write.
clouds: all
given:
  objects: [../../fixtures/reports/exec-auth/argocd.yaml]
subject:
  plan: ../../fixtures/reports/exec-auth/restart.yaml
faults:
  - exec-missing
expect:
  ready: [deployment/argocd-applicationset-controller]
  writes: 1
  requests: [{match: {verb: patch, kind: Deployment}, count: 1}]
expect-on:
  azure: {outcome: blocked, cause: exec-missing, writes: 0, within: 1s, says: [kubelogin, az aks install-cli]}
control:
  engine: {cloud-tokens: false}
  expect: {outcome: blocked, cause: exec-missing, writes: 0, within: 1s}
