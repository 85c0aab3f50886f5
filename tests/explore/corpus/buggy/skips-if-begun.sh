#!/bin/bash
# The first object is taken as proof that all are there.
# Finding: rerunnable-state-differs
set -euo pipefail
found=$(kubectl get configmap settings --ignore-not-found -o name)
[ -z "$found" ] || exit 0
kubectl apply -f files/settings.yaml
kubectl apply -f files/service.yaml
