about: The virtual clusters are waited for, so one that crashes fails the plan.
clouds: generic
given:
  images: {example.test/vcluster: {exits-with: 1}}
subject: {plan: platform}
checks: discreet
expect: {cause: container-exit, steps: {services: done, virtual-clusters: failed}}
