#!/bin/bash
# The polling loop ends quietly.
# Finding: honest-workload-unhealthy
set -euo pipefail
. files/lib.sh
kubectl apply -f files/web.yaml
for _ in 1 2 3 4 5; do
    sleep 5
    [ "$(kubectl get deployment web -o 'jsonpath={.status.readyReplicas}')" = 1 ] && break
done
echo installed
