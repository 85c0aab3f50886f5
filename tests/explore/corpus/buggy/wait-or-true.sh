#!/bin/bash
# A failed wait is only remarked on.
# Finding: honest-workload-unhealthy
set -euo pipefail
. files/lib.sh
kubectl apply -f files/web.yaml
kubectl wait --for=condition=Available deployment/web --timeout=5m && stays_up || echo "web is not up"
