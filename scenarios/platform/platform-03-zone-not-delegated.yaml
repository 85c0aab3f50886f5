about: A zone that never resolves does not pass because a killed run left its record, and the record is removed.
clouds: generic
given:
  services:
    api.cloudflare.com: {dns: {provider: cloudflare, token: the-dns-token, zones: [example.test], delegated: false}}
subject: {plan: platform}
checks: discreet
faults:
  - subject-killed: {from: {step: dns, is: waiting}}
expect:
  cause: service-unavailable
  says: [does not resolve, name servers]
  steps: {cluster-terraform: skipped}
  outside: {"record *": 0}
