#!/usr/bin/env bash
# Usage: slurm.sh [OPTIONS] [JOB=1:N] LOG COMMAND...
#
# Run jobs as one Slurm job array, and wait for them.
#
#   --num-threads N    Cores for each job (default: 1).
#   --max-jobs-run N   Run at most N jobs at once.
#   --mem SIZE         Memory for each job, such as 500M or 4G.
#
# Any other option goes to sbatch as it is: --partition long, --time=2:00:00, --exclusive.
#
# Example:
#   slurm.sh --mem 2G JOB=1:40 log/mfcc.JOB.log ivc extract-mfcc split/JOB ark:mfcc.JOB.ark

set -euo pipefail
# shellcheck source=common.sh
. "$(dirname "$(readlink -f "$0")")/common.sh"

batch_script() {
  echo '#!/usr/bin/env bash'
  declare -p placeholder log words threads
  declare -f numbered command_line run_job
  # shellcheck disable=SC2016  # for the job to expand
  echo 'run_job "$SLURM_ARRAY_TASK_ID"'
}

# Succeeds once every log has an end. Nothing else shows that a job ran: `sbatch --wait` succeeds
# for one that was cancelled in the queue, and looks up to 32 s apart. A job that a signal ended may
# yet be requeued, and only Slurm knows.
await_jobs() {
  local job=$first code started=$SECONDS deadline=''
  while ((job <= last)); do
    code=$(exit_code "$job")
    if [[ $code ]] && ((code < 128)); then
      ((job++))
    elif kill -0 "$sbatch" 2>/dev/null; then
      if ((SECONDS - started < 10)); then sleep 0.2; else sleep 1; fi
    else
      [[ $deadline ]] || { wait "$sbatch" && deadline=$((SECONDS + 5)); } || return 1
      ((SECONDS < deadline)) || return 1
      sleep 1 # for a network file system, whose cache a listing refreshes
      ls -- "$(dirname -- "$(numbered "$log" "$job")")" >/dev/null
    fi
  done
}

cancel() {
  stop_children "$sbatch"
  scancel --user="$UID" --name="$name"
}

parse_job "$@"
command -v sbatch >/dev/null || die "sbatch is not on PATH; load Slurm, or use the local runner"
threads=${threads:-1}
clear_logs

# The name is unique, so the array can be cancelled even before its number is known.
first_log=$(numbered "$log" "$first")
name=$(basename -- "$first_log" .log | tr -c 'A-Za-z0-9_.' -)$$-$RANDOM
# Slurm's own words: why it refused the array, or killed a job.
messages=$first_log.slurm
: >"$messages"
output=${messages//%/%%}
[[ $output != *\\* ]] || output=/dev/null # sbatch cannot name a file with a backslash

sbatch=''
on_interrupt cancel
sbatch --wait --array="$first-$last${max_jobs:+%$max_jobs}" \
  --nodes=1 --ntasks=1 --cpus-per-task="$threads" --output="$output" --open-mode=append \
  "${queue_options[@]}" --job-name="$name" <<<"$(batch_script)" >/dev/null 2>>"$messages" &
sbatch=$!

if ! await_jobs; then
  reason=$(tail -n 3 -- "$messages" | paste -sd ' ')
  die "Slurm did not finish the jobs: ${reason:-one was cancelled; see $(numbered "$log" '*')}"
fi
kill "$sbatch" 2>/dev/null || true
[[ -s $messages ]] || rm -f -- "$messages"
require_success
