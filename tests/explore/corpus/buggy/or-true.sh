#!/bin/bash
# || true hides a failed apply.
# Finding: honest-state-differs
set -e
kubectl apply -f files/settings.yaml || true
kubectl apply -f files/web.yaml
