#!/bin/bash
# local hides a failed read, so an empty value is stored.
# Finding: honest-state-differs
set -euo pipefail
. files/lib.sh
main() {
    local uid=$(kubectl get namespace kube-system -o 'jsonpath={.metadata.uid}')
    ensure configmap identity --from-literal="cluster=$uid" --from-literal="time=$(date +%s)"
}
main
