about: A token that the git host refuses stops the plan before anything is made in a cluster.
clouds: kind
subject: {plan: platform, inputs: {git-token: a-revoked-token}}
checks: discreet
expect: {cause: service-refuses, writes: 0, steps: {git: failed, cluster-terraform: skipped}}
