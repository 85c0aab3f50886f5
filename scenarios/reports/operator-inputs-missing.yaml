about: Missing inputs block the steps that use them, and are listed all at once.
clouds: all
subject:
  plan: ../../fixtures/reports/operator/install.yaml
expect:
  outcome: blocked
  cause: input-missing
  says: ["licence, pull-secret", the licence key]
  never-says: pod-network
  steps: {crds: [done], pull-secret: [blocked], operator: [skipped]}
  absent: [deployment/operator]
