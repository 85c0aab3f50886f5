about: A backup is restored into a namespace with a hyphen, and never over a renewed certificate.
clouds: kind
subject: {plan: platform, inputs: {tls-backup: ../../fixtures/platform/tls-backup}}
checks: discreet
given:
  objects:
    - {apiVersion: v1, kind: Namespace, metadata: {name: ingress}}
    - {apiVersion: v1, kind: Secret, metadata: {name: wildcard-tls, namespace: ingress}, data: {tls.crt: cmVuZXdlZA==}}
expect:
  objects:
    cert-manager/secret/authority: {data: {tls.crt: ZWFybGllcg==}}
    ingress/secret/wildcard-tls: {data: {tls.crt: cmVuZXdlZA==}}
