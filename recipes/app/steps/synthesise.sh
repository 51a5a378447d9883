#!/usr/bin/env bash
# Usage: synthesise.sh [OPTIONS] SOURCE_PITCH_DIR TARGET_PITCH_DIR DATA DIR
# DATA's audio with the envelopes of its features and the target's pitch, in DIR/wav.
warp=0 # from estimate_warp.sh
. "$(dirname "$0")/../utils/step.sh"

split_data "$3"
run "$nj" synth ivc mfcc-ar-synth --source-pitch="$1/pitch" --target-pitch="$2/pitch" \
  --warp="$warp" --mfcc-config="$3/mfcc.conf" "$shard" "scp:$shard/feats.scp" "$dir/wav"
