about: A wait for a Deployment on a cluster that serves none says so soon, and blames no CRD.
clouds: k3d
subject: {plan: platform}
faults:
  - api-removed: {api-version: apps/v1}
expect: {cause: api-removed, within: 1m}
