#!/usr/bin/env bash
# Usage: once.sh RECEIPT COMMAND...
#
# One job of the recipe, under any runner. It runs the command unless RECEIPT shows that it has
# succeeded before. A receipt holds what the command printed, and then the word "done".

set -euo pipefail
receipt=$1 cancelled=${1%/*}/cancelled
shift

# Kaldi's queue runners cancel nothing when they are stopped, so a job also watches for itself.
watch_for_cancellation() { # PID
  trap 'kill $! 2>/dev/null; exit' TERM
  until [[ -e $cancelled ]]; do
    kill -0 "$1" 2>/dev/null || return 0
    sleep 2 &
    wait $!
  done
  kill "$1"
}

exec 8>>"$receipt.lock"
flock 8 2>/dev/null || true # wait for a twin that a killed run left in the queue
if [[ -s $receipt ]]; then
  echo "This job was finished by an earlier run."
  exit
fi
[[ ! -e $cancelled ]] || exit 1

"$@" >"$receipt.partial" &
worker=$!
watch_for_cancellation "$worker" 8>&- &
watcher=$!
trap 'kill "$watcher" 2>/dev/null || true' EXIT
trap 'kill "$worker" 2>/dev/null; wait "$worker"; exit 143' TERM
wait "$worker"
cat -- "$receipt.partial"
echo "done" >>"$receipt.partial"
mv -- "$receipt.partial" "$receipt"
