#!/usr/bin/env bash
# Usage: apply_mapping.sh [OPTIONS] MODEL_DIR MAPPING_DIR DATA DIR
# DATA's audio, converted, in DIR/wav.
. "$(dirname "$0")/../utils/step.sh"

split_data "$3"
run "$nj" apply ivc apply-mapping --model="$1" "$2/pair.mapping" "$shard" "$dir/wav"
