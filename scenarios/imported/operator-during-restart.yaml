# Imported from ../../fixtures/reports/operator-during-restart/report.txt. It passes while the reported failure shows.
# To test an installer against that failure, make it the subject, and drop `engine` and `expect`.
about: The apiserver-restart that kubectl reported.
tags:
- imported
clouds:
- generic
subject:
  apply: ../../fixtures/reports/operator-during-restart/install.yaml
engine:
  patience: 0s
  retry-limit: 0s
faults:
- apiserver-restart:
    until: never
expect:
  cause: apiserver-restart
checks: []
