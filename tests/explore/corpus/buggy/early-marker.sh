#!/bin/bash
# The marker file is written before the work is done.
# Finding: rerunnable-state-differs
set -euo pipefail
[ ! -e ~/.installed ] || exit 0
touch ~/.installed
kubectl apply -f files/settings.yaml
