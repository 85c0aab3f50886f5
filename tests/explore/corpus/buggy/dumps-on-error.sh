#!/bin/bash
# The error path prints the Secret.
# Finding: discreet-secret-shown
set -euo pipefail
. files/lib.sh
ensure secret generic db --from-literal=password=correct-horse
kubectl apply -f files/settings.yaml || { kubectl get secret db -o yaml; exit 1; }
