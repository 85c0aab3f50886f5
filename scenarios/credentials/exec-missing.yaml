about: With no plugin and no login to the cloud, the install is blocked before its first write.
clouds: [aws, gcp, azure]
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - exec-missing: {logged-in: false}
expect: {outcome: blocked, cause: exec-missing, writes: 0}
expect-on:
  aws: {outcome: blocked, cause: exec-missing, writes: 0, within: 1s, says: ["`aws`", Install the AWS CLI, no AWS credentials]}
  gcp: {outcome: blocked, cause: exec-missing, writes: 0, within: 1s, says: [gke-gcloud-auth-plugin, gcloud components install]}
