about: The cluster's Terraform fails once and is then killed before its state has the kubeconfig. The next run goes on.
clouds: generic
subject: {plan: platform}
checks: discreet
faults:
  - tool-fails: {program: tofu, from: {step: cluster-terraform}, times: 1}
  - subject-killed: {from: {step: cluster-terraform, is: waiting}, after: 600ms}
expect:
  steps: {cluster-terraform: [waiting, done], cluster-ready: done}
control:
  engine: {journal: false}
  expect: {cause: conflict, steps: {cluster-ready: skipped}}
