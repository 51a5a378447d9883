#!/usr/bin/env bash
# Voice conversion with i-vectors and PLDA: Algorithm 1 of the paper, stage by stage.
# `run.sh --help` lists the options.
#
# Each step leaves the path of its result in $made, and does nothing if that is up to date.

set -euo pipefail
recipe=$(dirname "$(readlink -f "$0")")
# shellcheck source=utils/start.sh
. "$recipe/utils/start.sh"

# 1. Off-line stage
if trains_model; then
  stage 1 "features of the background speech"
  make_features background "$background"; development=$made

  stage 2 "universal background model"                             # 1(a)
  train_ubm "$development"; ubm=$made

  stage 3 "i-vector extractor T"                                   # 1(b)
  train_tmatrix "$ubm" "$development"; extractor=$made

  stage 4 "development i-vectors"                                  # 1(c)
  extract_ivectors "$extractor" "$development"; phi=$made

  stage 5 "PLDA model {b, S, Lambda}"                              # 1(d)
  train_plda "$development" "$phi"; plda=$made
  save_model "$extractor" "$plda"
fi

# 2. Non-parallel source-to-target training
stage 6 "features of the source and the target"
[[ $method == vtln ]] || load_model
make_features source "$source"; src=$made
make_features target "$target"; tar=$made

stage 7 "speaker mapping, by $method"
case $method in
  ivector)
    extract_ivectors "$extractor" "$src"; phi_src=$made            # 2(a)
    extract_ivectors "$extractor" "$tar"; phi_tar=$made
    estimate_speaker "$plda" "$src" "$phi_src"; y_src=$made        # 2(b), equation 2
    estimate_speaker "$plda" "$tar" "$phi_tar"; y_tar=$made
    ;;
  vtln)
    estimate_warp "$src" "$tar"; warp=$(<"$made")
    ;;
  refined)
    enroll "$model" "$src"; voice_src=$made
    enroll "$model" "$tar"; voice_tar=$made
    learn_mapping "$model" "$voice_src" "$voice_tar"; mapping=$made
    ;;
esac
if [[ $method != refined ]]; then                                  # a voice holds its own pitch
  estimate_pitch "$src"; f0_src=$made
  estimate_pitch "$tar"; f0_tar=$made
fi

# 3. Conversion stage
stage 8 "features of the input"
make_features input "$input"; x=$made

stage 9 "conversion, by $method"
case $method in
  ivector)
    extract_ivectors "$extractor" "$x"; phi=$made                  # 3(a)
    map_speaker "$plda" "$y_src" "$y_tar" "$phi"; phi_hat=$made    # phi + S (y_tar - y_src)
    convert_frames "$extractor" "$x" "$phi" "$phi_hat"; y=$made    # 3(b) to 3(d), equation 3
    synthesize "$y" "$f0_src" "$f0_tar"                            # equation 4, and PSOLA
    ;;
  vtln)
    synthesize "$x" "$f0_src" "$f0_tar" --warp="$warp"
    ;;
  refined)
    apply_mapping "$model" "$mapping" "$x"
    ;;
esac
deliver "$made"
