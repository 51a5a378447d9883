#!/usr/bin/env bash
# Rebuild the figures of docs/refined.md and docs/real-recordings.md. SHARED holds `judge`,
# `make-set` and `speech/`.
#   benchmarks/quality/run.sh SHARED WORK [FIGURE...]
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
shared=$(readlink -f "$1")
mkdir -p "$2"
cd "$2"
shift 2
vcc=$shared/speech/vcc2016
python=${PYTHON:-$here/../../.venv/bin/python}
kinds=(noisy-target room-target phone-target short-target noisy-input)

# score SET NAME JUDGE_OPTIONS [CONVERSION_OPTIONS...]
score() {
  "$python" "$here/convert_pairs.py" "$1" "$2" "${@:4}"
  "$shared/judge" --set "$1" ${3:+"$3"} "$2"
}

# with_pairs NAME: the VCC 2016 set, with the pairs on standard input
with_pairs() {
  mkdir -p "$1"
  ln -sf "$vcc"/{enrol-a,enrol-b,test} "$1"
  cat >"$1/pairs"
}

# harder KIND [CLEAN_SET SEED]: lay it out if need be, and print its name
harder() {
  local name=$1-${3:-1}-set
  [[ -e $name ]] || "$python" "$shared/make-set" "$1" "$name" --set "${2:-$vcc}" --seed "${3:-1}"
  echo "$name"
}

(($#)) || set -- main paper harder held-back damage parts no-source pitch
for figure; do
  echo "# $figure"
  case $figure in
  main)
    score "$vcc" refined --by-pair
    grep -E '^.(.). .\1' "$vcc/pairs" | with_pairs same-sex
    grep -vE '^.(.). .\1' "$vcc/pairs" | with_pairs cross-sex
    for pairs in same-sex cross-sex; do
      echo "# $pairs"
      "$shared/judge" --set $pairs refined
    done
    score "$vcc" refined-44100 --quick --rate 44100
    ;;
  harder)
    for kind in "${kinds[@]}"; do
      score "$(harder "$kind")" "$kind" ""
    done
    ;;
  held-back)
    "$python" "$here/second_set.py" "$shared/speech/background" held-back-set held-back
    score held-back-set held-back ""
    for kind in "${kinds[@]}"; do
      score "$(harder "$kind" held-back-set 7)" "held-back-$kind" ""
    done
    ;;
  damage)
    for kind in codec clipping music; do
      [[ -e $kind-set ]] || "$python" "$here/damaged_set.py" "$vcc" $kind-set $kind
      score $kind-set $kind ""
    done
    ;;
  parts)
    score "$vcc" no-sharpening "" --without sharpening
    score "$(harder short-target)" no-completion "" --without completion
    score "$(harder phone-target)" no-source-detail "" --without source-detail
    for kind in noisy-target room-target phone-target; do
      score "$(harder $kind)" no-restorer-$kind "" --without restorer
    done
    ;;
  paper)
    for method in ivector vtln; do
      score "$vcc" $method "" --method $method
    done
    ;;
  no-source)
    for unit in folder file; do
      score "$vcc" no-source-$unit "" --no-source $unit
    done
    ;;
  pitch)
    "$python" "$here/pitch.py" "$shared/speech"
    ;;
  *)
    echo "run.sh: there is no figure '$figure'" >&2
    exit 2
    ;;
  esac
done
