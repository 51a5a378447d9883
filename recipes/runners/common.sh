# shellcheck shell=bash
# What every runner shares: Kaldi's calling convention, the form of a log, and the verdict.
#
#   RUNNER [OPTIONS] [JOB=1:N] LOG COMMAND...
#
# Each job has its number in place of JOB, in LOG and COMMAND. A word of COMMAND that is a shell
# operator, such as '|' or '>', acts as one. Every other word reaches the program as it is.

die() {
  printf '%s: error: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

require_count() { # NAME VALUE
  [[ $2 =~ ^[1-9][0-9]{0,8}$ ]] || die "$1 is '$2'; give a whole number from 1 up"
}

# The options in sbatch(1) that take no value, or take one only after '='.
SBATCH_FLAGS='consolidate-segments contiguous exclusive get-user-env hold ignore-pbs nice no-kill
  no-requeue oom-kill-step overcommit oversubscribe parsable propagate quiet reboot requeue
  resv-ports spread-job spread-segments stepmgr test-only usage use-min-nodes verbose version wait'

# Whether a queue's option, such as --time or -p, takes the next word as its value.
takes_value() { # OPTION NEXT_WORD
  [[ $1 != *=* && $2 != --* && $2 != JOB=[0-9]* ]] || return 1
  [[ $1 == --* ]] || { [[ $1 =~ ^-[HkOQsvVW]*[^HkOQsvVW]$ ]] && return; } || return 1
  [[ " $SBATCH_FLAGS " != *[[:space:]]"${1#--}"[[:space:]]* ]]
}

# Sets placeholder, first, last, log, words, threads, max_jobs, and queue_options (all the rest).
parse_job() {
  placeholder='' first=1 last=1 threads='' max_jobs='' queue_options=()
  while (($#)); do
    case ${1//_/-} in
      -h | --help) sed -n '2,/^$/s/^# \?//p' "$0" && exit ;;
      --num-threads=* | --max-jobs-run=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
      --num-threads) require_count "$1" "${2-}" && threads=$2 && shift 2 ;;
      --max-jobs-run) require_count "$1" "${2-}" && max_jobs=$2 && shift 2 ;;
      -*)
        if [[ $1 == --nice && ${2-} =~ ^-?[0-9]+$ ]]; then set -- "$1=$2" "${@:3}"; fi
        queue_options+=("$1")
        if (($# > 1)) && takes_value "$1" "$2"; then queue_options+=("$2") && shift; fi
        shift
        ;;
      *)
        [[ $1 =~ ^([A-Za-z_][A-Za-z0-9_]*)=([0-9]+)(:([0-9]+))?$ ]] || break
        placeholder=${BASH_REMATCH[1]}
        first=$((10#${BASH_REMATCH[2]})) last=$((10#${BASH_REMATCH[4]:-$first}))
        ((1 <= first && first <= last)) || die "$1 is no range of jobs; count up from 1"
        shift
        ;;
    esac
  done
  (($# > 1)) || die "a log and a command are needed: [OPTIONS] [JOB=1:N] LOG COMMAND..."
  log=$1 words=("${@:2}")
  ((first == last)) || [[ $log == *"$placeholder"* ]] ||
    die "$log: all jobs would share this log; put $placeholder in its name"
}

# Sets `slots`, the jobs to run at once on this machine, and `threads`, the cores of each.
share_cores() {
  local cores
  cores=$(nproc)
  slots=$((cores / ${threads:-1}))
  ((slots <= last - first)) || slots=$((last - first + 1))
  ((slots <= ${max_jobs:-$slots})) || slots=$max_jobs
  ((slots)) || slots=1
  threads=${threads:-$((cores / slots))}
}

numbered() { # TEXT NUMBER
  printf '%s' "${1//"$placeholder"/$2}"
}

command_line() { # NUMBER
  local word line=() operator='^(\|\|?|&&|;|[()<]|2?>>?|2>&1|>&2)$'
  for word in "${words[@]}"; do
    word=${word//"$placeholder"/$1}
    [[ $word =~ $operator || $word =~ ^[A-Za-z0-9_./:,=+@%-]+$ ]] || word=${word@Q}
    line+=("$word")
  done
  printf '%s' "${line[*]}"
}

# Logs of an earlier run must not pass for this one's.
clear_logs() {
  local job file files=()
  for ((job = first; job <= last; job++)); do
    file=${log//"$placeholder"/$job}
    [[ $file != ?*/* || -d ${file%/*} ]] || mkdir -p -- "${file%/*}"
    files+=("$file")
  done
  printf '%s\0' "${files[@]}" | xargs -0 rm -f --
}

run_job() { # NUMBER
  local line code=0 started=$SECONDS
  line=$(command_line "$1")
  {
    printf '# %s\n# Started on %s at %(%F %T)T\n#\n' "$line" "$HOSTNAME" -1
    (
      export OMP_NUM_THREADS=$threads OPENBLAS_NUM_THREADS=$threads MKL_NUM_THREADS=$threads
      set +eu -o pipefail
      eval "$line"
    ) </dev/null || code=$?
    printf '\n# Accounting: time=%d threads=%d\n' $((SECONDS - started)) "$threads"
    printf '# Ended (code %d) at %(%F %T)T\n' "$code" -1
  } >"$(numbered "$log" "$1")" 2>&1 || return
  return "$code"
}

# Prints the status that a job ended with, or nothing if its log has no end.
exit_code() { # NUMBER
  local ending
  ending=$(tail -n 1 -- "$(numbered "$log" "$1")" 2>/dev/null) || return 0
  [[ ! $ending =~ ^\#\ Ended\ \(code\ ([0-9]+) ]] || echo "${BASH_REMATCH[1]}"
}

require_success() {
  local job failed=()
  for ((job = first; job <= last; job++)); do
    [[ $(exit_code "$job") == 0 ]] || failed+=("$job")
  done
  ((${#failed[@]} == 0)) ||
    die "${#failed[@]} of $((last - first + 1)) jobs failed; see $(numbered "$log" "${failed[0]}")"
}

children_of() { # PID...
  local IFS='|'
  grep -Els "^PPid:\s*($*)\$" /proc/[0-9]*/status | cut -d / -f 3
}

# Ends all that this shell has started, and these processes too. They are frozen first, so that
# nothing forks out of reach. After Ctrl-C several shells do this at once, and a frozen process may
# lose its parent to another's signal, so each is remembered until it has been woken.
stop_children() { # PID...
  local children pid new
  local -A frozen=()
  read -ra children <<<"$(jobs -p | paste -sd ' ') $*"
  new=("${children[@]}")
  while ((${#new[@]})); do
    kill -STOP "${new[@]}" 2>/dev/null || true
    for pid in "${new[@]}"; do frozen[$pid]=1; done
    new=()
    for pid in $(children_of "${!frozen[@]}"); do
      [[ ${frozen[$pid]-} ]] || new+=("$pid")
    done
  done
  kill -TERM "${!frozen[@]}" 2>/dev/null || true
  kill -CONT "${!frozen[@]}" 2>/dev/null || true
  wait "${children[@]}" 2>/dev/null || true
}

# On a signal, runs a command and then dies of that signal, as make and shell loops expect.
on_interrupt() { # COMMAND
  local signal
  for signal in INT TERM HUP; do
    # shellcheck disable=SC2064  # expanded now on purpose
    trap "trap '' INT TERM HUP; $1; trap - $signal; kill -$signal $$" "$signal"
  done
}
