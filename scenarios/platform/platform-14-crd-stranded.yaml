about: A CRD of Argo CD's chart that is stranded gets its nudge, though helm made it.
clouds: gcp
subject: {plan: platform}
faults:
  - crd-not-established: {from: {request: 1}, stranded: true, until: never}
