# shellcheck shell=bash disable=SC2034,SC2154  # run.sh sets the variables
# The two words in which run.sh is written: `begin_stage` and `step`.

. "$recipe/../runners/common.sh"
[[ $((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1])) -ge 404 && $(command -v flock) ]] ||
  die "the recipe needs Linux, bash 4.4 and flock; elsewhere use 'ivc convert'"
command -v ivc >/dev/null || die "ivc is not on PATH; start the recipe as 'ivc recipe'"
run_id=$HOSTNAME-$$-$(date +%s%N)
# shellcheck disable=SC2046  # one word a process
cancel() { stop_children $(children_of $$) && echo "Interrupted. A rerun carries on from here." >&2; }
on_interrupt cancel

begin_stage() { # NUMBER TITLE
  ((stop_stage >= $1)) || exit 0
  current_stage=$1 skipped=false
  if (($1 < stage)); then skipped=true; else echo "Stage $1: $2" >&2; fi
}

# Runs `SCRIPT ARGUMENT... EXP/work/NAME` unless that is up to date, and sets $NAME to the folder.
# It is NAME-2 and so on if NAME is for other inputs or settings.
step() { # NAME SCRIPT ARGUMENT...
  local script=$2
  [[ $script == /* ]] || script=$recipe/$script
  # Ctrl-C is left to `cancel`, or Python would print a traceback if it were still starting.
  exec 7< <(trap '' INT && exec ivc run-step --numbered --check="$skipped" --run="$run_id" -- \
    "$script" "${@:3}" "$exp/work/$1")
  wait $! || exit
  IFS= read -r "${1?}" <&7 ||
    die "stage $current_stage is unfinished or out of date; give --stage $current_stage"
}
