#!/bin/bash
# A bare wait ignores how the jobs ended.
# Finding: honest-state-differs
set -euo pipefail
kubectl apply -f files/settings.yaml &
kubectl apply -f files/service.yaml &
wait
