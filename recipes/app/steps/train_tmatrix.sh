#!/usr/bin/env bash
# Usage: train_tmatrix.sh [OPTIONS] UBM DATA DIR
# The i-vector extractor, as DIR/final.mdl. UBM is a file, such as exp/ubm/final.mdl.
ivector_dim=200 # R
num_iters=6
seed=0
. "$(dirname "$0")/../utils/step.sh"
. "$recipe/utils/em.sh"

train_by_em tmatrix "$2" --ivector-dim="$ivector_dim" --seed="$seed" "$1"
