about: An object that is too large is not sent again, although the status is a 500.
clouds: all
subject:
  apply: ../../fixtures/hello.yaml
faults:
  - request-too-large: {match: {kind: ConfigMap}}
expect: {cause: request-too-large, within: 5s, requests: [{match: {kind: ConfigMap, verb: patch}, count: 1}]}
