# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# The off-line stage: what is learnt once, from many speakers.

train_ubm() { # DATA
  local options=(--num-gauss="${conf[num-gauss]}" --covariance="${conf[covariance]}")
  options+=(--seed="${conf[seed]}")
  if begin ubm "${conf[ubm-iters]}.mdl" "$1" "${options[@]}"; then
    train_by_em ubm "${conf[ubm-iters]}" "$1" "${options[@]}"
    finish
  fi
}

train_tmatrix() { # UBM DATA
  local options=(--ivector-dim="${conf[ivector-dim]}" --seed="${conf[seed]}")
  if begin tmatrix "${conf[tmatrix-iters]}.mdl" "$(content_of "$1")" "$2" "${options[@]}"; then
    train_by_em tmatrix "${conf[tmatrix-iters]}" "$2" "${options[@]}" "$1"
    finish
  fi
}

# Writes 0.mdl, 1.mdl and so on, carrying on from those that exist.
train_by_em() { # KIND ITERATIONS DATA INITIAL_ARGUMENT...
  local kind=$1 iterations=$2 data=$3 i
  [[ -e $dir/0.mdl ]] || run_single init "train-$kind" --num-iters=0 --vad="scp:$data/vad.scp" \
    "${@:4}" "scp:$data/feats.scp" "$dir/0.mdl"
  split_data "$data"
  for ((i = 1; i <= iterations; i++)); do
    [[ -e $dir/$i.mdl ]] || em_iteration "$kind" "$i"
    rm -rf -- "$scratch/iteration$i" # the statistics are large
  done
}

em_iteration() { # KIND NUMBER
  local model=$dir/$(($2 - 1)).mdl scratch=$scratch/iteration$2 parts=() job
  local total=$scratch/1-of-1.stats
  mkdir -p -- "$scratch"
  run_sharded "acc.$2" "acc-$1" --vad="scp:$shard/vad.scp" "$model" "scp:$shard/feats.scp" \
    "$scratch/$JOB-of-$shards.stats"
  if ((shards > 1)); then
    for ((job = 1; job <= shards; job++)); do parts+=("$scratch/$job-of-$shards.stats"); done
    run_single "sum.$2" sum-stats "$total" "${parts[@]}"
  fi
  run_single "update.$2" "update-$1" "$model" "$total" "$dir/$2.mdl"
  say "    iteration $2: $(last_words "$dir/log/update.$2.1.log")"
}

extract_ivectors() { # EXTRACTOR DATA
  if begin ivectors ivectors.scp "$(content_of "$1")" "$2"; then
    split_data "$2"
    run_sharded extract extract-ivectors --vad="scp:$shard/vad.scp" "$1" "scp:$shard/feats.scp" \
      "$(shard_table ivectors)"
    gather ivectors
    finish
  fi
}

train_plda() { # DATA IVECTORS
  local options=(--speaker-dim="${conf[speaker-dim]}" --num-iters="${conf[plda-iters]}")
  if begin plda plda.mdl "$@" "${options[@]}"; then
    run_single train train-plda "${options[@]}" "$1/utt2spk" "scp:$2" "$made"
    finish
  fi
}

save_model() { # EXTRACTOR PLDA
  lock "$exp/work/.lock"
  copy_model "$@" "$exp/model"
  unlock
  say "Model: $exp/model"
}

# Sets `model`, `extractor` and `plda` to a private copy, since another run may replace EXP/model.
load_model() {
  trains_model || extractor=$exp/model/extractor.mdl plda=$exp/model/plda.mdl
  [[ -f $extractor && -f $plda ]] ||
    die "$exp/model: no model is there; leave out --stage to train one"
  local first_stage=1
  if begin model plda.mdl "$(content_of "$extractor" "$plda")"; then
    copy_model "$extractor" "$plda" "$dir"
    finish
  fi
  model=$dir extractor=$dir/extractor.mdl plda=$dir/plda.mdl
}

copy_model() { # EXTRACTOR PLDA FOLDER
  mkdir -p -- "$3"
  cmp -s -- "$1" "$3/extractor.mdl" || write "$3/extractor.mdl" <"$1"
  cmp -s -- "$2" "$3/plda.mdl" || write "$3/plda.mdl" <"$2"
}
