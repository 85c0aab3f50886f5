#!/bin/bash
# --wait is content with a container that dies after two seconds.
# Finding: honest-workload-unhealthy
set -euo pipefail
. files/lib.sh
clear_release
helm upgrade --install web files/chart --wait
