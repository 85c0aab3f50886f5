#!/bin/bash
# A failure leaves the lock in the cluster.
# Finding: rerunnable-already-exists
set -euo pipefail
kubectl create configmap lock
kubectl apply -f files/settings.yaml
kubectl delete configmap lock
