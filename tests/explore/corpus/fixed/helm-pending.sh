#!/bin/bash
set -euo pipefail
. files/lib.sh
clear_release
helm upgrade --install web files/chart
