#!/bin/bash
set -euo pipefail
. files/lib.sh
ensure secret generic db --from-literal=password=correct-horse
kubectl apply -f files/settings.yaml || { kubectl describe secret db; exit 1; }
