about: flux install reports success for a controller that dies after two seconds.
found: honest
subject: {command: [flux, install, --components, source-controller]}
faults:
  - container-exit: {after: 2s, then-at-once: true, match: {name: source-controller-*}}
