#!/usr/bin/env bash
# Usage: local.sh [OPTIONS] [JOB=1:N] LOG COMMAND...
#
# Run jobs on this machine, never on more threads in all than it has cores.
#
#   --num-threads N    Cores for each job. By default the jobs share all cores evenly.
#   --max-jobs-run N   Run at most N jobs at once.
#
# Options that are meant for a queue, such as --mem, are ignored.
#
# Example:
#   local.sh JOB=1:4 log/mfcc.JOB.log ivc extract-mfcc split/JOB ark:mfcc.JOB.ark

set -euo pipefail
# shellcheck source=common.sh
. "$(dirname "$(readlink -f "$0")")/common.sh"

parse_job "$@"
share_cores
clear_logs
on_interrupt stop_children
for ((job = first; job <= last; job++)); do
  while (($(jobs -pr | wc -l) >= slots)); do wait -n || true; done
  run_job "$job" &
done
wait
require_success
