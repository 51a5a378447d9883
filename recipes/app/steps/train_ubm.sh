#!/usr/bin/env bash
# Usage: train_ubm.sh [OPTIONS] DATA DIR
# The universal background model of DATA's features, as DIR/final.mdl.
num_gauss=256   # C
covariance=diag # or full
num_iters=8
seed=0
. "$(dirname "$0")/../utils/step.sh"
. "$recipe/utils/em.sh"

train_by_em ubm "$1" --num-gauss="$num_gauss" --covariance="$covariance" --seed="$seed"
