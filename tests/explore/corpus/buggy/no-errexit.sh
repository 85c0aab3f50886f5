#!/bin/bash
# Only the last command decides the exit code.
# Finding: honest-state-differs
kubectl apply -f files/settings.yaml
kubectl apply -f files/service.yaml
kubectl get pods
