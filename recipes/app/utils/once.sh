#!/usr/bin/env bash
# Usage: once.sh RECEIPT COMMAND...
# One job, under any runner. If it succeeds, RECEIPT holds what it printed, and it never runs again.
set -euo pipefail
receipt=$1 cancelled=${1%/*}/cancelled

exec 8>>"$receipt.lock"
flock 8 2>/dev/null || true # wait for a twin that a killed run left in the queue
[[ ! -e $receipt ]] || { echo "This job was finished by an earlier run." && exit; }
[[ ! -e $cancelled ]] || exit 1

"${@:2}" >"$receipt.partial" &
worker=$!
( # Kaldi's queue runners cancel nothing when they are stopped, so a job also watches for itself.
  trap 'kill $! 2>/dev/null; exit' TERM
  while [[ ! -e $cancelled && -d /proc/$worker ]]; do sleep 2 & wait $!; done
  kill "$worker" 2>/dev/null
) 8>&- &
watcher=$!
trap 'kill "$watcher" 2>/dev/null || true' EXIT
trap 'kill "$worker" 2>/dev/null; wait "$worker"; exit 143' TERM
wait "$worker"
cat "$receipt.partial"
mv "$receipt.partial" "$receipt"
