#!/usr/bin/env bash
# Usage: extract_ivectors.sh [OPTIONS] EXTRACTOR DATA DIR
# One i-vector an utterance, as DIR/ivectors.scp. EXTRACTOR is a file.
. "$(dirname "$0")/../utils/step.sh"

split_data "$2"
run "$nj" extract ivc extract-ivectors --vad="scp:$shard/vad.scp" "$1" "scp:$shard/feats.scp" \
  "$(shard_of ivectors)"
gather ivectors
