#!/usr/bin/env bash
# Usage: train_plda.sh [OPTIONS] DATA IVECTOR_DIR DIR
# The PLDA model of DATA's speakers, as DIR/final.mdl.
speaker_dim=100 # Q
num_iters=10
. "$(dirname "$0")/../utils/step.sh"

run 1 train ivc train-plda --speaker-dim="$speaker_dim" --num-iters="$num_iters" \
  "$1/utt2spk" "scp:$2/ivectors.scp" "$dir/final.mdl"
