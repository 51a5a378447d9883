# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# Putting finished audio into the output folder.
#
# A folder belongs to one conversion: a source, a target, an input and a method. Its hidden file
# `.conversion` says which, and `.delivered` names the result that it holds and then its files.

conversion() {
  printf '%s\n' "source $source" "target $target" "input $input" "method $method"
}

is_ours() { # FOLDER
  [[ -f $1/.conversion && $(<"$1/.conversion") == "$(conversion)" ]]
}

is_free() { # FOLDER
  [[ ! -e $1 ]] || [[ -d $1 && -z $(find "$1/" -iname '*.wav' -print -quit) ]]
}

check_destination() {
  [[ $out ]] || return 0
  [[ $out/ != "$exp"/work/* && $exp/ != "$out"/* ]] ||
    die "$out: the recipe's own files go there; give --out a folder of its own"
  is_ours "$out" || is_free "$out" ||
    die "$out: it holds other audio, which would be lost or mixed; give another --out, or empty it"
  make_folder "$out" --out
}

default_destination() {
  local folder named=$exp/converted-${source##*/}-${target##*/}-$method tries=1
  for folder in "$exp"/converted*; do
    if is_ours "$folder"; then echo "$folder" && return; fi
  done
  folder=$exp/converted
  is_free "$folder" || folder=$named
  until is_free "$folder"; do folder=$named-$((++tries)); done
  echo "$folder"
}

is_delivered() { # LIST
  local file
  is_ours "$out" && cmp -s -- "$1" "$out/.delivered" || return 1
  while IFS= read -r file; do
    [[ -f $out/$file ]] || return 1
  done < <(tail -n +2 -- "$1")
}

# The audio in LIST replaces what this conversion delivered before, and touches nothing else.
deliver() { # LIST
  local audio=${1%/*}/wav
  lock "$exp/work/.lock"
  out=${out:-$(default_destination)}
  check_destination
  if ! is_delivered "$1"; then
    if is_ours "$out" && [[ -f $out/.delivered ]]; then
      tail -n +2 -- "$out/.delivered" | (cd -- "$out" && xargs -r -d '\n' rm -f --)
    fi
    conversion | write "$out/.conversion"
    write "$out/.delivered" <"$1"
    cp -rlf -- "$audio/." "$out" 2>/dev/null || copy_audio "$audio"
  fi
  rm -f -- "$out"/.*.partial
  unlock
  say "Converted audio, $(($(wc -l <"$1") - 1)) files: $out"
}

# For where hard links cannot reach.
copy_audio() { # FOLDER
  local file
  while IFS= read -r file; do
    [[ $file != */* ]] || mkdir -p -- "$out/${file%/*}"
    write "$out/$file" <"$1/$file"
  done < <(tail -n +2 -- "$out/.delivered")
}

# Ends a step that wrote audio into $dir/wav, with the list that `deliver` takes.
list_audio() {
  {
    echo "${dir##*/}, made at $(date +%FT%T.%N)"
    find "$dir/wav" -name '*.wav' -type f -printf '%P\n' | LC_ALL=C sort
  } | write "$made"
}
