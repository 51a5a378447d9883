# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# From a folder of speech to a data directory with MFCCs (feats.scp) and speech marks (vad.scp).

make_features() { # ROLE FOLDER
  list_speech "$@"
  local data=${made%/*}/data
  if begin "$1" feats.scp "$(tables_of "$data")" "$(audio_of "$data")" "$front_end"; then
    copy_tables "$data"
    write "$dir/mfcc.conf" <<<"$front_end"
    split_data "$data"
    run_sharded mfcc extract-mfcc --config="$dir/mfcc.conf" "$shard" "$(shard_table feats)"
    run_sharded vad detect-speech "scp:$dir/feats.$JOB-of-$shards.scp" "$(shard_table vad)"
    gather vad
    gather feats
    finish
  fi
  made=$dir
}

# The folder is listed again when anything in it changes. What follows depends only on the tables
# and the audio that they name, so a stray file costs no training.
list_speech() { # ROLE FOLDER
  local speaker=() depth=() files
  [[ $1 == background ]] || speaker=(--speaker "$1")
  [[ ! -f $2/wav.scp ]] || depth=(-maxdepth 1)
  files=$({ find -L "$2" "${depth[@]}" -type f -printf '%p %s %T@\n' 2>/dev/null || true; } |
    LC_ALL=C sort | digest)
  if begin "list-$1" listed "$2" "$files"; then
    run_here list make-data-dir "${speaker[@]}" "$2" "$dir/data"
    : >"$made"
    finish
  fi
}

tables_in() { # DATA
  find "$1" -maxdepth 1 -regex '.*/\(wav\.scp\|segments\|utt2spk\|spk2utt\)' | LC_ALL=C sort
}

tables_of() { # DATA
  tables_in "$1" | xargs -d '\n' cat | digest
}

copy_tables() { # DATA
  local table
  while IFS= read -r table; do
    write "$dir/${table##*/}" <"$table"
  done < <(tables_in "$1")
}

# A digest of the size and date of every file that wav.scp names, also as a word of a command.
audio_of() { # DATA
  awk '{ sub(/^[^ \t]+[ \t]+/, ""); print }
       /:[0-9]+$/ { sub(/:[0-9]+$/, ""); print }
       /\|$/ { while (match($0, /"[^"]*"|\047[^\047]*\047|[^ \t|<=]+/)) {
                 word = substr($0, RSTART, RLENGTH); $0 = substr($0, RSTART + RLENGTH)
                 gsub(/^["\047]|["\047]$/, "", word); if (word != "-") print word } }
      ' "$1/wav.scp" |
    { LC_ALL=C xargs -d '\n' stat -L -c '%F %s %.9Y' -- 2>/dev/null || true; } |
    sed -n '/^regular/p' | digest
}
