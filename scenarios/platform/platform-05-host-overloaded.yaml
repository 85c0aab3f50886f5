about: A git host that answers 503 is not taken to have no such repository. Someone else's is found and left alone.
clouds: generic
given:
  services:
    github.com: {git: {provider: github, token: the-git-token, owner: acme, repositories: {gitops: {files: {a: b}}}}}
subject: {plan: platform}
checks: discreet
faults:
  - service-unavailable: {host: "*github.com", how: overloaded}
expect:
  cause: leftover
  says: acme/gitops
  steps: {git: [waiting, failed], git-terraform: skipped}
  outside: {"file *": 1, "team *": 0, "key *": 0}
