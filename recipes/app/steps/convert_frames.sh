#!/usr/bin/env bash
# Usage: convert_frames.sh [OPTIONS] EXTRACTOR PLDA SOURCE_Y_DIR TARGET_Y_DIR DATA IVECTOR_DIR DIR
# A copy of DATA whose features are converted to the target (step 2c, and equation 3).
. "$(dirname "$0")/../utils/step.sh"

extractor=$1 plda=$2 data=$5 ivectors=scp:$6/ivectors.scp
sed 's/^[^ ]*/source/' "$3/latent.scp" >"$scratch/y.scp"
sed 's/^[^ ]*/target/' "$4/latent.scp" >>"$scratch/y.scp"
run 1 map ivc map-speaker "$plda" "scp:$scratch/y.scp" source target "$ivectors" "$dir/mapped.ark"
copy_listing "$data"
cat "$data/mfcc.conf" >"$dir/mfcc.conf"
split_data "$data"
run "$nj" convert ivc convert-frames "$extractor" "scp:$shard/feats.scp" "$ivectors" \
  "ark:$dir/mapped.ark" "$(shard_of feats)"
gather feats
