about: A script whose "|| true" hides a failed apply reports success.
found: honest
subject: {command: [buggy/or-true.sh], folder: ../../tests/explore/corpus}
faults:
  - admission-denied: {match: {kind: configmaps}}
