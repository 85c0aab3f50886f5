#!/bin/bash
set -euo pipefail
[ ! -e ~/.installed ] || exit 0
kubectl apply -f files/settings.yaml
touch ~/.installed
