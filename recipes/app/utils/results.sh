# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# Where results live, and whether they are up to date.
#
# A step works in EXP/work/NAME-HASH, where HASH stands for all that its result depends on. So a
# result is up to date if it exists, a changed input or option leads to another folder, and a job
# that outlives its run can only write what belongs where it writes.

digest() {
  sha256sum | cut -c 1-12
}

content_of() { # FILE...
  cat -- "$@" | digest
}

# Sets `dir` to the step's folder and `made` to its RESULT, the file that it writes last. Succeeds
# if that is still to be made; the step then holds the folder until it calls `finish`.
begin() { # NAME RESULT DEPENDENCY...
  local dependencies
  dependencies=$(printf '%s\n' "${@:3}")
  dir=$exp/work/$1-$(digest <<<"$exp $dependencies") # an scp holds the path of EXP too
  made=$dir/$2 scratch=$dir/scratch
  [[ ! -e $made || -e $scratch ]] || return 1
  [[ -e $made ]] || ((current_stage >= first_stage)) ||
    die "stage $current_stage is unfinished or out of date; give --stage $current_stage"

  make_folder "$dir/log" --exp
  lock "$dir/.lock"
  if [[ -e $made ]]; then
    finish
    return 1
  fi
  mkdir -p -- "$scratch"
  printf '%s\n' "$dependencies" >"$dir/made-from"
  say "  ${dir#"$exp/"}"
}

finish() {
  find "$dir" -name '.*.partial' -delete # half-written by a job that was killed
  rm -rf -- "$scratch"
  unlock
}

# The runner inherits the lock, so a rerun waits for jobs that a killed run has left running.
lock() { # FILE
  exec 8>>"$1"
  local status=0
  flock --nonblock 8 2>/dev/null || status=$?
  if ((status == 1)); then # and not a file system without locks
    say "  waiting for another run to finish with ${1%/*}"
    interruptibly flock 8
  fi
}

unlock() {
  exec 8>&-
}

make_folder() { # FOLDER OPTION
  mkdir -p -- "$1" 2>/dev/null || true
  [[ -d $1 && -w $1 ]] || die "$1: cannot write there; free some space, or give another $2"
}

# Copies standard input to a file, which appears whole or not at all.
write() { # FILE
  local partial=${1%/*}/.${1##*/}.partial
  cat >"$partial" || die "$1: cannot write it; free some space and run again"
  mv -f -- "$partial" "$1"
}
