# Imported from ../../fixtures/reports/pre-install-job-on-gke/report.txt. It passes while the reported failure shows.
# To test an installer against that failure, make it the subject, and drop `engine` and `expect`.
about: The container-exit that kubectl reported.
tags:
- imported
clouds:
- gcp
given:
  images:
    "example.test/tools:3.14":
      exits-with: 132
      logs: []
  objects:
  - ../../fixtures/reports/pre-install-job-on-gke/given.yaml
subject:
  plan: ../../fixtures/reports/pre-install-job-on-gke/plan.yaml
expect:
  cause: container-exit
  says:
  - exited with code 132
  - example.test/tools:3.14
  - job/pre-install
checks: []
