about: A run that is killed while Argo CD's release is pending leaves no lock and no wedge for the next.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {match: {kind: Deployment, name: argocd-server, verb: patch}}
expect:
  objects: {argocd/secret/sh.helm.release.v1.argocd.v1: {metadata: {labels: {status: deployed}}}}
control:
  engine: {restart-failed: false}
  expect: {cause: tool-fails, says: another operation}
