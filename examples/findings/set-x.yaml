about: set -x echoes a password.
found: discreet
subject: {command: [buggy/set-x.sh], folder: ../../tests/explore/corpus}
