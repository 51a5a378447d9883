# shellcheck shell=bash disable=SC2034,SC2154  # step.sh sets the variables, and the step uses them
# What steps share: running jobs through $cmd, and splitting and joining their data.

mkdir -p "$scratch"
JOB=JOB # stands for a job's number, and is longer if a path holds that word
while [[ "$dir $recipe $* $(command -v ivc)" == *"$JOB"* ]]; do JOB+=_; done
cancel() { : >"$scratch/cancelled" && stop_children; }
on_interrupt cancel

# `$cmd JOB=1:COUNT DIR/log/NAME.JOB.log COMMAND...`, but for the jobs that have succeeded before.
run() { # COUNT NAME COMMAND...
  local job pending=() runner limit=() receipt=$scratch/$2.$JOB-of-$1 log=$dir/log/$2.$JOB.log
  for ((job = 1; job <= $1; job++)); do
    [[ -e ${receipt/$JOB/$job} ]] || pending+=("$job")
  done
  ((${#pending[@]})) || return 0
  for ((job = pending[0]; job <= pending[-1]; job++)); do # the runner writes over all their logs
    [[ ! -e ${receipt/$JOB/$job} || -e ${log/$JOB/$job.finished} ]] ||
      cp "${log/$JOB/$job}" "${log/$JOB/$job.finished}" || true
  done
  mapfile -t runner < <(xargs printf '%s\n' <<<"$cmd")
  runner+=("$JOB=${pending[0]}:${pending[-1]}" "$log")
  case ${runner[0]%.sh} in
    local | slurm) runner=(bash "$recipe/../runners/${runner[0]%.sh}.sh" "${runner[@]:1}") ;;
    */local | */slurm) ;;
    *) limit=(env "OMP_NUM_THREADS=$(threads_under "${runner[@]}" true)") ;;
  esac
  rm -f "$scratch/cancelled"
  "${runner[@]}" "${limit[@]}" bash "$recipe/utils/once.sh" "$receipt" \
    "$(realpath -s "$(type -P "$3" || echo "$3")")" "${@:4}" &
  wait $! # bash answers a signal at once only while it is in `wait`
}

# Kaldi's runners do not tell a job its cores: a share of this machine, or what a queue is asked.
threads_under() ( # RUNNER ARGUMENT...
  parse_job "${@:2}"
  [[ ${1##*/} != run.pl ]] || share_cores
  echo "${threads:-1}"
)

# Sets `shard` to job $JOB's part of a data directory, and lowers `nj` if that has too few lines.
split_data() { # DATA
  local utterances
  utterances=$(wc -l <"$1/utt2spk")
  nj=$((nj < utterances ? nj : utterances)) shard=$1
  ((nj > 1)) || return 0
  cmd=local run 1 "split$nj" ivc split-data-dir --per-utt "$1" "$nj" "$scratch/split$nj"
  shard=$scratch/split$nj/$JOB
}

shard_of() { # NAME: the wspecifier of job $JOB's part of the table that `gather` joins
  echo "ark,scp:$dir/$1.$JOB-of-$nj.ark,$scratch/$1.$JOB-of-$nj.scp"
}

gather() { # NAME: writes DIR/NAME.scp
  local job
  for ((job = 1; job <= nj; job++)); do cat "$scratch/$1.$job-of-$nj.scp"; done >"$dir/$1.scp"
}

copy_listing() { # DATA: makes DIR a data directory of the same utterances
  rm -f "$dir/segments"
  cp --no-preserve=mode "$1"/{wav.scp,utt2spk,spk2utt} "$dir"
  [[ ! -e $1/segments ]] || cat "$1/segments" >"$dir/segments"
}
