about: helm --wait reports success for a container that dies after two seconds.
found: honest
subject: {command: [helm, upgrade, --install, web, chart, --wait], folder: ../../tests/explore/corpus/files}
faults:
  - container-exit: {after: 2s, then-at-once: true, match: {name: web-*}}
