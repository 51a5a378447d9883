# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# The command line of run.sh.

readonly LAST_OFFLINE_STAGE=5 LAST_PAIR_STAGE=7 LAST_STAGE=9

usage() {
  cat <<'EOF'
Usage: run.sh --background DIR --source DIR --target DIR --input DIR --exp DIR [OPTIONS]

Train the i-vector PLDA system, and put the input's speech into the target's voice. A rerun does
only what is unfinished or out of date. Speech is a Kaldi data directory or a tree of audio files.

  --background DIR   Speech of many speakers. In a tree, the first level names the speaker.
  --source DIR       Speech of the source speaker.
  --target DIR       Speech of the target speaker.
  --input DIR        The source speaker's speech to convert.
  --exp DIR          Where models, features and logs go. Pairs and methods may share it.
  --out DIR          Where <utterance>.wav goes. By default EXP/converted, or, if that holds
                     another conversion, EXP/converted-SOURCE-TARGET-METHOD.
  --method NAME      ivector (default), vtln or refined.
  --conf FILE        Settings that override conf/default.conf, such as paper.conf. May be repeated.
  --stage N          Run nothing before stage N. From 6 on, use EXP/model as it is.
  --stop-stage N     Run nothing after stage N.
  --nj N             Split the data into N jobs (default: 1).
  --cmd CMD          The runner: local (default), slurm, or one of Kaldi's, with its options.

Stages:
  off-line     1 features, 2 UBM, 3 T matrix, 4 i-vectors, 5 PLDA (leaves EXP/model)
  training     6 features, 7 speaker mapping
  conversion   8 features, 9 converted audio

Example:
  run.sh --background LibriSpeech/train-clean-100 --source him --target her --input his-new \
         --exp exp --nj 40 --cmd "slurm --mem 2G"
EOF
}

parse_options() {
  background='' source='' target='' input='' exp='' out=''
  method=ivector conf_files=() first_stage=1 stop_stage=$LAST_STAGE nj=1
  local name
  while (($#)); do
    [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
    name=${1//_/-}
    case $name in
      -h | --help) usage && exit ;;
      --background | --source | --target | --input | --exp | --out | --method | --nj | --cmd)
        printf -v "${name#--}" %s "${2-}"
        ;;
      --conf) conf_files+=("${2-}") ;;
      --stage) first_stage=${2-} ;;
      --stop-stage) stop_stage=${2-} ;;
      *) die "$1 is not an option of the recipe; see --help" ;;
    esac
    [[ ${2-} && $2 != --* ]] || die "$1 has no value; see --help"
    [[ $2 != *$'\n'* ]] || die "$1 holds a line break, which no table can; rename it"
    shift 2
  done
  check_options
}

# VTLN needs no model, so it trains one only when that is all that was asked for.
trains_model() {
  ((first_stage <= LAST_OFFLINE_STAGE)) &&
    [[ $method != vtln || $stop_stage -le $LAST_OFFLINE_STAGE ]]
}

check_options() {
  [[ $method =~ ^(ivector|vtln|refined)$ ]] ||
    die "--method is '$method'; choose ivector, vtln or refined"
  require_count --nj "$nj"
  [[ $first_stage != 0 ]] || first_stage=1 # where Kaldi's recipes start
  require_count --stage "$first_stage"
  require_count --stop-stage "$stop_stage"
  ((first_stage <= LAST_STAGE)) || die "--stage is $first_stage; the last stage is $LAST_STAGE"
  ((first_stage <= stop_stage)) || die "--stage is past --stop-stage; lower it to $stop_stage"

  [[ $exp ]] || die "--exp is missing; name a folder to work in (see --help)"
  exp=$(realpath -m -- "$exp")
  [[ $exp != *[,\|$'\t']* ]] ||
    die "$exp: a table specifier cannot hold a comma, a tab or '|'; give another --exp"
  [[ -z $out ]] || out=$(realpath -m -- "$out")

  if trains_model; then check_speech background; fi
  if ((stop_stage > LAST_OFFLINE_STAGE)); then check_speech source && check_speech target; fi
  if ((stop_stage > LAST_PAIR_STAGE)); then check_speech input; fi
}

check_speech() { # OPTION
  local folder=${!1} written
  [[ $folder ]] || die "--$1 is missing; name a folder of speech (see --help)"
  [[ -d $folder ]] || die "$folder: no such folder; --$1 takes audio files or a data directory"
  folder=$(realpath -- "$folder")
  printf -v "$1" %s "$folder"
  for written in "$exp" "$out"; do
    [[ $written/ != "$folder"/* || -f $folder/wav.scp ]] ||
      die "$written: inside --$1, where converted audio would be read as speech; write elsewhere"
  done
}
