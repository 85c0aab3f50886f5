#!/bin/bash
set -euo pipefail
. files/lib.sh
kubectl apply -f files/web.yaml
kubectl wait --for=condition=Available deployment/web --timeout=5m
stays_up
