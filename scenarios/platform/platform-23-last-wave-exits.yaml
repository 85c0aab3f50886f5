about: The pre-install Job of the last wave dies, and nothing is recorded as done.
clouds: kind
subject: {plan: platform}
checks: discreet
faults:
  - container-exit: {code: 132, image: "*/console-migrate"}
expect: {cause: container-exit, says: [job/console-migrate, SIGILL], absent: configmap/record}
