#!/bin/bash
set -euo pipefail
exec 9>/tmp/install.lock
flock -n 9
kubectl apply -f files/settings.yaml
