#!/bin/bash
set -euo pipefail
kubectl apply -f files/settings.yaml &
first=$!
kubectl apply -f files/service.yaml &
second=$!
wait $first
wait $second
