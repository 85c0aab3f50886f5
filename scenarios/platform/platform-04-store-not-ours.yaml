about: A bucket that holds someone else's states is not taken over.
clouds: generic
given:
  services:
    s3.example.test: {s3: {access-key: the-access-key, buckets: {platform-state: {git.tfstate: "{}"}}}}
subject: {plan: platform}
checks: discreet
expect:
  cause: leftover
  steps: {state: failed, git-terraform: skipped}
  outside: {"object *": 1}
