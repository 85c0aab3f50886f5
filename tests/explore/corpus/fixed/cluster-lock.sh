#!/bin/bash
set -euo pipefail
. files/lib.sh
ensure configmap lock
kubectl apply -f files/settings.yaml
kubectl delete configmap lock
