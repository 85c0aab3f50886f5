#!/bin/bash
# helm install works only once.
# Finding: rerunnable-already-exists
set -euo pipefail
. files/lib.sh
clear_release
helm install web files/chart
