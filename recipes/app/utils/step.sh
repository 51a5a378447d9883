# shellcheck shell=bash
# The start of every step. Each variable that the step has set so far is an option, as in Kaldi.
# This leaves the inputs in "$@" and the last argument in $dir, and returns only if there is work.

set -euo pipefail
recipe=$(readlink -m "${BASH_SOURCE[0]}/../..") nj=1
. "$recipe/path.sh"
[[ ${cmd-} ]] || . "$recipe/cmd.sh"
. "$recipe/../runners/common.sh"

header=$(sed -n '/utils\/step.sh/q; 2,$p' "$0") usage=$(sed -n '2s/^# //p' "$0")
mapfile -t options < <(grep -o '^[a-z_]\+' <<<"$header"$'\nnj\ncmd')
while [[ ${1-} == -* ]]; do
  if [[ $1 == -h || $1 == --help ]]; then
    sed -E 's/^# //; t; s/^/  --/; :a; s/^([^=]*)_/\1-/; ta' <<<"$header"
    echo "  --nj=N, --cmd=CMD # as for run.sh" && exit
  fi
  [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
  name=${1#--} name=${name//-/_}
  [[ " ${options[*]} " == *" $name "* && $# -gt 1 ]] || die "$1: no such option, or no value"
  printf -v "$name" %s "$2"
  shift 2
done
(($# == $(wc -w <<<"$usage") - 3)) || die "wrong number of arguments. $usage"
require_count --nj "$nj"

# `ivc run-step` keeps the record, and calls the step again, with absolute paths, if it is due.
if [[ ! ${IVC_STEP_DIR-} -ef ${!#} ]]; then
  for name in "${options[@]}"; do set -- ${!name:+"--$name=${!name}"} "$@"; done
  exec ivc run-step -- "$0" "$@"
fi
dir=$IVC_STEP_DIR scratch=$IVC_STEP_DIR/scratch
set -- "${@:1:$#-1}"
. "$recipe/utils/jobs.sh"
