#!/bin/bash
set -e
kubectl apply -f files/settings.yaml
kubectl apply -f files/service.yaml
kubectl get pods
