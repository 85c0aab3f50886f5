about: A template's placeholder with no value is named once its clone has been retried, and nothing is pushed.
clouds: generic
given:
  services:
    templates.example.test:
      git: {provider: gitea, token: another, owner: shared, repositories: {gitops: {public: true, files: {alerts.yaml: "to: <ALERTS_EMAIL>"}}}}
subject: {plan: platform, inputs: {template: "https://templates.example.test/shared/gitops.git"}}
checks: discreet
faults:
  - service-unavailable: {host: templates.*, times: 2}
expect:
  cause: invalid-object
  says: "<ALERTS_EMAIL> at alerts.yaml:1"
  outside: {"file github.com/*": 0}
control:
  engine: {retry-limit: 0s}
  expect: {cause: service-unavailable}
