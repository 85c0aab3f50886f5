about: kubectl apply dies on a single 500.
found: survives
subject: {command: [kubectl, apply, -f, settings.yaml], folder: ../../tests/explore/corpus/files}
faults:
  - server-error: {times: 1}
