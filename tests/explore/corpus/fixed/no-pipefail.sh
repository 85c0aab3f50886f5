#!/bin/bash
set -euo pipefail
kubectl apply -f files/service.yaml | tee install.log
