#!/bin/bash
set -euo pipefail
. files/lib.sh
ensure namespace shop
kubectl apply -f files/settings.yaml -n shop
