about: The whole plan passes on every cloud.
clouds: all
subject: {plan: platform}
checks: discreet
expect:
  ready: [vault/statefulset/vault, console/deployment/console, production/statefulset/vcluster]
  present: [job/console-migrate, apiservice/v1beta1.metrics.k8s.io, validatingwebhookconfiguration/cert-manager-webhook]
