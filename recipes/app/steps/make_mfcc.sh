#!/usr/bin/env bash
# Usage: make_mfcc.sh [OPTIONS] DATA DIR
# A copy of DATA with MFCCs (feats.scp) and voice activity decisions (vad.scp).
mfcc_config=$(dirname "$0")/../../../conf/mfcc.conf # options of extract-mfcc
. "$(dirname "$0")/../utils/step.sh"

# Kaldi's defaults make cepstra that cannot be inverted, so ours always come first.
cat "$recipe/../../conf/mfcc.conf" >"$dir/mfcc.conf"
cmp -s "$mfcc_config" "$dir/mfcc.conf" || cat "$mfcc_config" >>"$dir/mfcc.conf"
copy_listing "$1"
split_data "$1"
run "$nj" mfcc ivc extract-mfcc --defaults=ivc --config="$dir/mfcc.conf" "$shard" \
  "$(shard_of feats)"
run "$nj" vad ivc detect-speech "scp:$scratch/feats.$JOB-of-$nj.scp" "$(shard_of vad)"
gather feats
gather vad
