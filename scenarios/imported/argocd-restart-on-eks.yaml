# Imported from ../../fixtures/reports/argocd-restart-on-eks/report.txt. It passes while the reported failure shows.
# To test an installer against that failure, make it the subject, and drop `engine` and `expect`.
about: The exec-missing that kubectl reported.
tags:
- imported
clouds:
- aws
subject:
  apply: ../../fixtures/reports/argocd-restart-on-eks/install.yaml
engine:
  cloud-tokens: false
  patience: 0s
  retry-limit: 0s
faults:
- exec-missing:
    until: never
expect:
  cause: exec-missing
  says:
  - "`aws`"
checks: []
