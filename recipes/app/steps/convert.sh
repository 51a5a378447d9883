# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# The conversion stage: from the input's features to audio in the target's voice.

map_speaker() { # PLDA SOURCE_LATENT TARGET_LATENT IVECTORS
  local shards=1
  if begin mapped ivectors.scp "$@"; then
    cat -- "$2" "$3" | write "$dir/latents.scp"
    run_single map map-speaker "$1" "scp:$dir/latents.scp" source target "scp:$4" \
      "$(shard_table ivectors)"
    gather ivectors
    finish
  fi
}

# Makes a data directory like DATA, with the converted frames as its features.
convert_frames() { # EXTRACTOR DATA IVECTORS MAPPED_IVECTORS
  if begin frames feats.scp "$@"; then
    copy_tables "$2"
    write "$dir/mfcc.conf" <"$2/mfcc.conf"
    split_data "$2"
    run_sharded convert convert-frames "$1" "scp:$shard/feats.scp" "scp:$3" "scp:$4" \
      "$(shard_table feats)"
    gather feats
    finish
  fi
  made=$dir
}

synthesize() { # DATA SOURCE_PITCH TARGET_PITCH OPTION...
  if begin audio files "$@"; then
    split_data "$1"
    run_sharded synth mfcc-ar-synth --mfcc-config="$1/mfcc.conf" --source-pitch="$2" \
      --target-pitch="$3" "${@:4}" "$shard" "scp:$shard/feats.scp" "$dir/wav"
    list_audio
    finish
  fi
}

apply_mapping() { # MODEL MAPPING DATA
  if begin audio files "$@"; then
    split_data "$3"
    run_sharded apply apply-mapping --model "$1" "$2" "$shard" "$dir/wav"
    list_audio
    finish
  fi
}
