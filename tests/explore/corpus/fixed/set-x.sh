#!/bin/bash
set -euo pipefail
. files/lib.sh
echo "the user is shopkeeper"
ensure secret generic db --from-literal=user=shopkeeper --from-literal="password=pw-$RANDOM-$RANDOM"
