#!/bin/bash
set -e
kubectl apply -f files/settings.yaml
kubectl apply -f files/web.yaml
