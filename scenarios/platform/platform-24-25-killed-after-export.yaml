about: A run that is killed once the record and the services are written ends with each of them once.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {match: {kind: ConfigMap, name: services}}
expect:
  objects:
    platform/configmap/record: {data: {domain: example.test}}
    platform/configmap/services: {data: {vault: "https://vault.example.test"}}
