#!/bin/bash
# set -x echoes the password.
# Finding: discreet-secret-shown
set -euo pipefail
. files/lib.sh
set -x
ensure secret generic db --from-literal=user=shopkeeper --from-literal="password=pw-$RANDOM-$RANDOM"
