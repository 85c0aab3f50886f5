#!/bin/bash
set -euo pipefail
kubectl delete job migrate --ignore-not-found
kubectl apply -f files/migrate.yaml
kubectl wait --for=condition=Complete job/migrate --timeout=5m
