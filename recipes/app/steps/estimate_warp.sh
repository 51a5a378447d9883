#!/usr/bin/env bash
# Usage: estimate_warp.sh [OPTIONS] SOURCE_DATA TARGET_DATA DIR
# The bilinear warp of the VTLN baseline, as a number in DIR/warp.
. "$(dirname "$0")/../utils/step.sh"

run 1 estimate ivc estimate-warp "$1" "$2"
cat "$scratch/estimate.1-of-1" >"$dir/warp" # the job's receipt holds what it printed
