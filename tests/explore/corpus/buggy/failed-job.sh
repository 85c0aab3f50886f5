#!/bin/bash
# A failed Job is never made again.
# Finding: rerunnable-rerun-never-ends
set -euo pipefail
kubectl apply -f files/migrate.yaml
kubectl wait --for=condition=Complete job/migrate --timeout=5m
