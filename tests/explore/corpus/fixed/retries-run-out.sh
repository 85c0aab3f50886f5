#!/bin/bash
set -euo pipefail
for _ in 1 2 3; do
    kubectl apply -f files/settings.yaml && exit 0
    sleep 10
done
exit 1
