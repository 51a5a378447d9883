# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# Running a step's commands through `$cmd JOB=1:N log/NAME.JOB.log COMMAND...`.

local_runner=(bash "$(readlink -m "$recipe/../runners/local.sh")")
running='' # the scratch folder of the jobs under way

# Sets `runner` from $cmd, `ivc` to the program that jobs run, and `JOB` to the word that stands
# for a job's number.
choose_runner() {
  ivc=$(command -v ivc) || die "ivc is not on PATH; start the recipe as 'ivc recipe'"
  ivc=$(realpath --no-symlinks -- "$ivc")
  JOB=JOB
  while [[ $exp$recipe$ivc == *"$JOB"* ]]; do JOB+=_; done

  mapfile -t runner < <(xargs printf '%s\n' <<<"$cmd" 2>/dev/null)
  [[ ${runner[0]-} ]] || die "--cmd is '$cmd'; name a runner, and close its quotes"
  local name ours
  for name in local slurm; do
    ours=$(readlink -m "$recipe/../runners/$name.sh")
    if [[ ${runner[0]%.sh} == "$name" || ${runner[0]} -ef $ours ]]; then
      runner=(bash "$ours" "${runner[@]:1}") foreign=false
      return
    fi
  done
  foreign=true
  check_foreign_runner
}

# Kaldi's runners paste the log's path, the command and (for a queue) $PWD into a shell script.
check_foreign_runner() {
  local name=${runner[0]##*/} path paths=("$exp" "${recipe// /}" "${ivc// /}")
  command -v -- "${runner[0]}" >/dev/null ||
    die "${runner[0]}: no such runner; --cmd takes local, slurm, or the path of one of Kaldi's"
  [[ $name == run.pl ]] || paths+=("$PWD")
  for path in "${paths[@]}"; do
    [[ $path != *[[:space:]\'\"\\\$\`\&\;\|\<\>\(\)\*\?\[\{]* ]] ||
      die "$path: $name cannot carry this path; use a plain one, or --cmd local or slurm"
  done
}

# Kaldi's runners do not tell a job its cores. Prints them: a share of this machine under run.pl,
# and else what the queue is asked for.
foreign_threads() ( # RANGE
  parse_job "${runner[@]:1}" "$1" "$JOB" true
  [[ ${runner[0]##*/} != run.pl ]] || share_cores
  echo "${threads:-1}"
)

# Sets `shards` to the number of jobs for a data directory, and `shard` to job JOB's part of it.
split_data() { # DATA
  local utterances
  utterances=$(wc -l <"$1/utt2spk")
  shards=$((nj < utterances ? nj : utterances)) shard=$1
  ((shards > 1)) || return 0
  run_here "split$shards" split-data-dir --per-utt "$1" "$shards" "$dir/split$shards"
  shard=$dir/split$shards/$JOB
}

# Each of these runs `ivc ARGUMENT...`, unless it has already succeeded in this step.
run_sharded() { # NAME ARGUMENT...
  submit "$shards" "$@"
}

run_single() { # NAME ARGUMENT...
  submit 1 "$@"
}

run_here() { # NAME ARGUMENT...: for work that is too small to queue
  local runner=("${local_runner[@]}") foreign=false
  submit 1 "$@"
}

# Writes the step's table, from the shards that are named NAME.JOB-of-N.scp.
gather() { # NAME
  local job
  for ((job = 1; job <= shards; job++)); do
    cat -- "$dir/$1.$job-of-$shards.scp"
  done >"$scratch/$1.scp"
  mv -- "$scratch/$1.scp" "$dir/$1.scp"
}

shard_table() { # NAME: the wspecifier of job JOB's part of what `gather` joins
  printf '%s' "ark,scp:$dir/$1.$JOB-of-$shards.ark,$dir/$1.$JOB-of-$shards.scp"
}

submit() { # COUNT NAME ARGUMENT...
  local count=$1 name=$2 job pending range status=0 limit=()
  local receipts=$scratch/$name.of-$count logs=$dir/log/$name
  find_pending
  ((${#pending[@]})) || return 0
  range=$JOB=${pending[0]}:${pending[-1]}
  if $foreign; then limit=(env "OMP_NUM_THREADS=$(foreign_threads "$range")"); fi

  for ((job = pending[0]; job <= pending[-1]; job++)); do
    if [[ ! -s $receipts.$job ]]; then
      rm -f -- "$logs.$job.log"
    elif [[ -e $logs.$job.log && ! -e $logs.$job.finished.log ]]; then
      mv -- "$logs.$job.log" "$logs.$job.finished.log" # or the runner would write over it
    fi
  done
  rm -f -- "$scratch/cancelled"
  running=$scratch
  interruptibly "${runner[@]}" "$range" "$logs.$JOB.log" \
    "${limit[@]}" bash "$recipe/utils/once.sh" "$receipts.$JOB" "$ivc" "${@:3}" || status=$?
  running=''
  ((status == 0)) || report_failure
  grep -his 'warning:' -- "$logs".*.log | sed -n '1,10s/^/    /p' >&2 || true
}

find_pending() {
  pending=()
  for ((job = 1; job <= count; job++)); do
    [[ -s $receipts.$job ]] || pending+=("$job")
  done
}

report_failure() {
  find_pending
  local log=$logs.${pending[0]:-1}.log
  [[ -s $log ]] || die "stage $current_stage: ${runner[*]} started no job; check --cmd"
  say "The end of $log:"
  tail -n 12 -- "$log" | sed 's/^/  | /' >&2
  die "stage $current_stage failed: $(last_words "$log")"
}

last_words() { # LOG
  grep -asv -e '^#' -e '^$' -- "$1" | tail -n 1 || echo "the job said nothing"
}

# What a job printed on its standard output.
printed_by() { # NAME
  head -n -1 -- "$scratch/$1.of-1.1"
}

# Bash answers a signal at once only while it is in `wait`.
interruptibly() { # COMMAND...
  "$@" &
  wait $!
}

cancel_jobs() {
  [[ -z $running ]] || : >"$running/cancelled"
  stop_children
  say "Interrupted. The same command carries on from here."
}
