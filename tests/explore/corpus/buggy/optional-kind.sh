#!/bin/bash
# A kind that is not yet served is taken for one that is not installed.
# Finding: honest-state-differs
set -euo pipefail
kubectl apply -f files/widgets.yaml
sleep 2
kinds=$(kubectl api-resources --api-group example.test -o name)
[ -z "$kinds" ] || kubectl apply -f files/widget.yaml
