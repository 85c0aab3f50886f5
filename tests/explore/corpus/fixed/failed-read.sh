#!/bin/bash
set -euo pipefail
. files/lib.sh
main() {
    local uid
    uid=$(kubectl get namespace kube-system -o 'jsonpath={.metadata.uid}')
    ensure configmap identity --from-literal="cluster=$uid" --from-literal="time=$(date +%s)"
}
main
