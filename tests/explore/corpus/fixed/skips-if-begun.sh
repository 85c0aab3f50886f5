#!/bin/bash
set -euo pipefail
found=$(kubectl get service web --ignore-not-found -o name)
[ -z "$found" ] || exit 0
kubectl apply -f files/settings.yaml
kubectl apply -f files/service.yaml
