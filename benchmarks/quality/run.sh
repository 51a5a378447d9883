#!/usr/bin/env bash
# Rebuild the figures of docs/refined.md. SHARED holds `judge` and `speech/`.
#   benchmarks/quality/run.sh SHARED WORK [main second sizes channel self pitch no-source rates]
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
shared=$(readlink -f "$1")
mkdir -p "$2"
cd "$2"
shift 2
vcc=$shared/speech/vcc2016
python=${PYTHON:-$here/../../.venv/bin/python}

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

(($#)) || set -- main second sizes channel self pitch no-source rates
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
    ;;
  second)
    "$python" "$here/second_set.py" "$shared/speech/background" second-set
    score second-set second --by-pair
    ;;
  sizes)
    for n in 1 3 12 24; do
      for method in refined no-prior; do
        score "$vcc" $method-$n "" --method $method --sentences $n
      done
      score "$vcc" ivector-$n --quick --method ivector --sentences $n
    done
    ;;
  channel) # after main
    "$python" "$here/same_channel.py" "$vcc/enrol-a" "$vcc" flat-set
    "$python" "$here/same_channel.py" "$vcc/enrol-a" refined flat-refined
    cp -f "$vcc/pairs" flat-set
    mkdir -p flat-real flat-unconverted
    while read -r source target; do
      ln -sfn "../flat-set/test/$target" "flat-real/$source-$target"
      ln -sfn "../flat-set/test/$source" "flat-unconverted/$source-$target"
    done <"$vcc/pairs"
    "$shared/judge" --set flat-set --quick flat-refined flat-real flat-unconverted
    ;;
  self)
    awk '{print $1, $1}' "$vcc/pairs" | sort -u | with_pairs self-set
    score self-set self ""
    mkdir -p self-input
    while read -r speaker _; do
      ln -sfn "$vcc/test/$speaker" "self-input/$speaker-$speaker"
    done <self-set/pairs
    "$shared/judge" --set self-set self-input
    ;;
  pitch) score "$vcc" pitch "" --method pitch ;;
  no-source)
    for method in refined no-prior; do
      score "$vcc" $method-no-source "" --method $method --no-source
    done
    ;;
  rates) score "$vcc" refined-44100 --quick --rate 44100 ;;
  *)
    echo "run.sh: there is no figure '$figure'" >&2
    exit 2
    ;;
  esac
done
