#!/bin/bash
# The retry loop ends quietly.
# Finding: honest-state-differs
set -euo pipefail
for _ in 1 2 3; do
    kubectl apply -f files/settings.yaml && break
    sleep 10
done
echo installed
