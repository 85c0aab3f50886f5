#!/bin/bash
set -euo pipefail
password=$(kubectl get secret db --ignore-not-found -o 'jsonpath={.data.password}' | base64 -d)
: "${password:=pw-$RANDOM-$RANDOM-$RANDOM}"
for name in db app; do
    found=$(kubectl get secret $name --ignore-not-found -o name)
    [ -n "$found" ] || kubectl create secret generic $name --from-literal="password=$password"
done
