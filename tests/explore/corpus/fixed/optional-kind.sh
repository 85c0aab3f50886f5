#!/bin/bash
set -euo pipefail
kubectl apply -f files/widgets.yaml
kubectl wait --for=condition=Established crd/widgets.example.test
kubectl apply -f files/widget.yaml
