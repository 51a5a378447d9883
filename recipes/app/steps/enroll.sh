#!/usr/bin/env bash
# Usage: enroll.sh [OPTIONS] MODEL_DIR DATA DIR
# The voice of DATA's speaker, as DIR/speaker.voice.
. "$(dirname "$0")/../utils/step.sh"

run 1 enroll ivc enroll --model="$1" "$2" "$dir/speaker.voice"
