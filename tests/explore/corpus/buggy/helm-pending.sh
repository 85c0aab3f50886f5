#!/bin/bash
# A lost connection leaves the release at pending-install.
# Finding: rerunnable-release-is-pending
set -euo pipefail
helm upgrade --install web files/chart
