# shellcheck shell=bash disable=SC2154  # variables are shared by all parts of run.sh
# All that run.sh needs before its first stage, and the stages' numbering.

if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)) || ! command -v flock >/dev/null; then
  echo "run.sh: error: the recipe needs Linux, bash 4.4 and flock; elsewhere use 'ivc convert'" >&2
  exit 1
fi

# shellcheck source-path=SCRIPTDIR/..
{
  . "$recipe/../runners/common.sh"
  . "$recipe/path.sh"
  . "$recipe/cmd.sh"
  . "$recipe/utils/options.sh"
  . "$recipe/utils/conf.sh"
  . "$recipe/utils/results.sh"
  . "$recipe/utils/jobs.sh"
  . "$recipe/utils/deliver.sh"
  . "$recipe/steps/features.sh"
  . "$recipe/steps/offline.sh"
  . "$recipe/steps/pair.sh"
  . "$recipe/steps/convert.sh"
}

say() {
  printf '%s\n' "$*" >&2
}

stage() { # NUMBER TITLE
  ((stop_stage >= $1)) || exit 0
  current_stage=$1
  ((current_stage < first_stage)) || say "Stage $1: $2"
}

parse_options "$@"
read_conf "${conf_files[@]}"
choose_runner
((stop_stage < LAST_STAGE)) || check_destination
make_folder "$exp/work" --exp
on_interrupt cancel_jobs
