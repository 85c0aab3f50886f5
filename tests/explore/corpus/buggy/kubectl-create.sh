#!/bin/bash
# kubectl create works only once.
# Finding: rerunnable-already-exists
set -euo pipefail
kubectl create namespace shop
kubectl apply -f files/settings.yaml -n shop
