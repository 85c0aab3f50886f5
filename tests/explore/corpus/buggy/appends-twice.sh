#!/bin/bash
# Each run adds the toleration again.
# Finding: rerunnable-state-differs
set -euo pipefail
kubectl apply -f files/web.yaml
has=$(kubectl get deployment web -o 'jsonpath={.spec.template.spec.tolerations}')
[ -n "$has" ] || kubectl patch deployment web -p '{"spec": {"template": {"spec": {"tolerations": [{"operator": "Exists"}]}}}}'
kubectl patch deployment web --type json -p '[{"op": "add", "path": "/spec/template/spec/tolerations/-", "value": {"key": "spot"}}]'
