#!/bin/bash
# tee hides the exit code of kubectl.
# Finding: honest-state-differs
set -e
kubectl apply -f files/service.yaml | tee install.log
