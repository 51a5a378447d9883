#!/usr/bin/env bash
# Voice conversion with i-vectors and PLDA: the paper's Algorithm 1. --help lists the options.
#
# `step NAME SCRIPT ARGUMENT...` runs `SCRIPT ARGUMENT... EXP/work/NAME` and sets $NAME to that
# folder. Each script in steps/ also runs by hand, and any script of that form can take its place.
# shellcheck disable=SC2154  # `step` and read-settings set variables by name
set -euo pipefail
recipe=$(dirname "$(readlink -f "$0")")
. "$recipe/path.sh"
. "$recipe/cmd.sh"
. "$recipe/utils/stages.sh"

# Each option, and each setting of conf/default.conf, becomes a variable, such as $num_gauss.
settings=$(ivc read-settings "$recipe/../../conf" -- --cmd="$cmd" "$@")
eval "$settings"
jobs=(--nj "$nj" --cmd "$cmd") mfcc=("${jobs[@]}" --mfcc-config "$mfcc_config")

if $train_model; then # 1. Off-line stage
  begin_stage 1 "features of the background speech"
  step background_data steps/prepare_data.sh --channel "$background_channel" "$background"
  step background_mfcc steps/make_mfcc.sh "${mfcc[@]}" "$background_data"

  begin_stage 2 "universal background model" # 1(a)
  step ubm steps/train_ubm.sh "${jobs[@]}" --num-gauss "$num_gauss" --covariance "$covariance" \
    --num-iters "$ubm_iters" --seed "$seed" "$background_mfcc"

  begin_stage 3 "i-vector extractor T" # 1(b)
  step tmatrix steps/train_tmatrix.sh "${jobs[@]}" --ivector-dim "$ivector_dim" \
    --num-iters "$tmatrix_iters" --seed "$seed" "$ubm/final.mdl" "$background_mfcc"
  extractor_mdl=$tmatrix/final.mdl

  begin_stage 4 "development i-vectors" # 1(c)
  step ivectors steps/extract_ivectors.sh "${jobs[@]}" "$extractor_mdl" "$background_mfcc"

  begin_stage 5 "PLDA model {b, S, Lambda}" # 1(d)
  step plda steps/train_plda.sh "${jobs[@]}" --speaker-dim "$speaker_dim" \
    --num-iters "$plda_iters" "$background_mfcc" "$ivectors"
  plda_mdl=$plda/final.mdl
  step model steps/make_model.sh "$extractor_mdl" "$plda_mdl"
  ivc deliver-model "$model" "$exp"
elif [[ $method != vtln ]]; then # a copy, since another run may replace EXP/model
  [[ -f $exp/model/plda.mdl ]] || die "$exp/model: no model is there; omit --stage to train one"
  skipped=false step model steps/make_model.sh "$exp/model/extractor.mdl" "$exp/model/plda.mdl"
  extractor_mdl=$model/extractor.mdl plda_mdl=$model/plda.mdl
fi

begin_stage 6 "features of the source and the target" # 2. Non-parallel training
step source_data steps/prepare_data.sh --speaker source --channel "$source_channel" "$source"
step target_data steps/prepare_data.sh --speaker target --channel "$target_channel" "$target"
step source_mfcc steps/make_mfcc.sh "${mfcc[@]}" "$source_data"
step target_mfcc steps/make_mfcc.sh "${mfcc[@]}" "$target_data"

begin_stage 7 "speaker mapping, by $method"
case $method in
  ivector) # 2(a), 2(b)
    step source_ivectors steps/extract_ivectors.sh "${jobs[@]}" "$extractor_mdl" "$source_mfcc"
    step target_ivectors steps/extract_ivectors.sh "${jobs[@]}" "$extractor_mdl" "$target_mfcc"
    step source_latent steps/estimate_speaker.sh "$plda_mdl" "$source_mfcc" "$source_ivectors"
    step target_latent steps/estimate_speaker.sh "$plda_mdl" "$target_mfcc" "$target_ivectors"
    ;;
  vtln) step warp steps/estimate_warp.sh "${jobs[@]}" "$source_data" "$target_data" ;;
  *) # any other method of the registry
    step source_voice steps/enroll.sh "${jobs[@]}" "$model" "$source_data"
    step target_voice steps/enroll.sh "${jobs[@]}" "$model" "$target_data"
    step mapping steps/learn_mapping.sh "${jobs[@]}" --method "$method" "$model" \
      "$source_voice" "$target_voice"
    ;;
esac
if [[ $method == ivector || $method == vtln ]]; then # a voice holds its own pitch
  step source_pitch steps/estimate_pitch.sh "${jobs[@]}" "$source_data"
  step target_pitch steps/estimate_pitch.sh "${jobs[@]}" "$target_data"
fi

begin_stage 8 "features of the input" # 3. Conversion
step input_data steps/prepare_data.sh --speaker input --channel "$channel" "$input"
step input_mfcc steps/make_mfcc.sh "${mfcc[@]}" "$input_data"

begin_stage 9 "conversion, by $method"
case $method in
  ivector) # 3(a), 3(b) to 3(d), and the vocoder
    step input_ivectors steps/extract_ivectors.sh "${jobs[@]}" "$extractor_mdl" "$input_mfcc"
    step frames steps/convert_frames.sh "${jobs[@]}" "$extractor_mdl" "$plda_mdl" \
      "$source_latent" "$target_latent" "$input_mfcc" "$input_ivectors"
    step audio steps/synthesise.sh "${jobs[@]}" "$source_pitch" "$target_pitch" "$frames"
    ;;
  vtln) step audio steps/synthesise.sh "${jobs[@]}" --warp "$(<"$warp/warp")" \
    "$source_pitch" "$target_pitch" "$input_mfcc" ;;
  *) step audio steps/apply_mapping.sh "${jobs[@]}" "$model" "$mapping" "$input_data" ;;
esac
ivc deliver-audio --source "$source" --target "$target" --input "$input" --method "$method" \
  "$audio" "$exp" ${out:+"$out"}
