#!/usr/bin/env bash
# Usage: estimate_pitch.sh [OPTIONS] DATA DIR
# The F0 range and log-F0 statistics of DATA's speaker, as DIR/pitch.
. "$(dirname "$0")/../utils/step.sh"

run 1 estimate ivc estimate-pitch "$1" "$dir/pitch"
