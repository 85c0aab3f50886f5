about: A restart needs no kubectl; where the kubeconfig needs a missing program, it is blocked before any write.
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
  aws: {outcome: blocked, cause: exec-missing, writes: 0, within: 1s, says: ["`aws`", Install the AWS CLI]}
  gcp: {outcome: blocked, cause: exec-missing, writes: 0, within: 1s, says: [gke-gcloud-auth-plugin, gcloud components install]}
  azure: {outcome: blocked, cause: exec-missing, writes: 0, within: 1s, says: [kubelogin, az aks install-cli]}
