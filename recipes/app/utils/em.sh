# shellcheck shell=bash disable=SC2154  # step.sh and the step set the variables
# Writes 0.mdl, 1.mdl and so on, carrying on from those that exist, and then final.mdl.
train_by_em() { # ubm|tmatrix DATA ARGUMENT_OF_THE_START...
  local i job stats parts
  [[ -e $dir/0.mdl ]] || run 1 init ivc "train-$1" --num-iters=0 --vad="scp:$2/vad.scp" "${@:3}" \
    "scp:$2/feats.scp" "$dir/0.mdl"
  split_data "$2"
  for ((i = 1; i <= num_iters; i++)); do
    [[ ! -e $dir/$i.mdl ]] || continue
    stats=$scratch/stats$i parts=()
    for ((job = 1; job <= nj; job++)); do parts+=("$stats/$job-of-$nj"); done
    run "$nj" "acc.$i" ivc "acc-$1" --vad="scp:$shard/vad.scp" "$dir/$((i - 1)).mdl" \
      "scp:$shard/feats.scp" "$stats/$JOB-of-$nj"
    ((nj == 1)) || run 1 "sum.$i" ivc sum-stats "$stats/1-of-1" "${parts[@]}"
    run 1 "update.$i" ivc "update-$1" "$dir/$((i - 1)).mdl" "$stats/1-of-1" "$dir/$i.mdl"
    echo "    iteration $i: $(grep -v -e '^#' -e '^$' "$dir/log/update.$i.1.log" | tail -n 1)"
    rm -rf "$stats" # they are large
  done
  cat "$dir/$num_iters.mdl" >"$dir/final.mdl"
}
