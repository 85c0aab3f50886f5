about: A webhook configuration whose backend never appears fails the install, and is taken out again.
clouds: generic
subject:
  apply: ../../fixtures/engine/webhook.yaml
expect:
  outcome: fails
  cause: webhook-unavailable
  says: service/guard in default does not exist
  absent: [validatingwebhookconfiguration/guard]
  within: 1m
