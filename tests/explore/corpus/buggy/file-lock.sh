#!/bin/bash
# A kill skips the trap, and leaves the lock.
# Finding: rerunnable-rerun-fails
set -euo pipefail
mkdir /tmp/install.lock
trap 'rmdir /tmp/install.lock' EXIT
kubectl apply -f files/settings.yaml
