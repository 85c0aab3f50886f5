#!/bin/bash
# After an interruption, the second Secret gets a new password.
# Finding: rerunnable-state-differs
set -euo pipefail
password=pw-$RANDOM-$RANDOM-$RANDOM
for name in db app; do
    found=$(kubectl get secret $name --ignore-not-found -o name)
    [ -n "$found" ] || kubectl create secret generic $name --from-literal="password=$password"
done
