about: kubectl rollout status reports success for a container that dies after two seconds.
found: honest
subject: {command: [sh, -c, kubectl apply -f web.yaml && kubectl rollout status deployment/web], folder: ../../tests/explore/corpus/files}
faults:
  - container-exit: {after: 2s, then-at-once: true, match: {name: web-*}}
