#!/usr/bin/env bash
# Usage: learn_mapping.sh [OPTIONS] MODEL_DIR SOURCE_VOICE_DIR TARGET_VOICE_DIR DIR
# The mapping between two voices, as DIR/pair.mapping.
method=refined # any that `ivc convert --help` lists
. "$(dirname "$0")/../utils/step.sh"

run 1 learn ivc learn-mapping --method="$method" --model="$1" "$2/speaker.voice" \
  "$3/speaker.voice" "$dir/pair.mapping"
