#!/bin/bash
set -euo pipefail
kubectl apply -f files/web.yaml
kubectl patch deployment web -p '{"spec": {"template": {"spec": {"tolerations": [{"operator": "Exists"}, {"key": "spot"}]}}}}'
