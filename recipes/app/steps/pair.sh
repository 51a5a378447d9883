# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# What is learnt of a source and a target speaker.

estimate_speaker() { # PLDA DATA IVECTORS
  local shards=1
  if begin latent latent.scp "$@"; then
    run_here estimate estimate-speakers "$1" "$2/spk2utt" "scp:$3" "$(shard_table latent)"
    gather latent
    finish
  fi
}

estimate_pitch() { # DATA
  if begin pitch pitch "$1"; then
    run_single estimate estimate-pitch "$1" "$made"
    finish
  fi
}

estimate_warp() { # SOURCE_DATA TARGET_DATA
  if begin warp warp "$@"; then
    run_single estimate estimate-warp "$@"
    write "$made" <<<"$(printed_by estimate)"
    finish
  fi
}

enroll() { # MODEL DATA
  if begin voice speaker.voice "$@"; then
    run_single enroll enroll --model "$@" "$made"
    finish
  fi
}

learn_mapping() { # MODEL SOURCE_VOICE TARGET_VOICE
  if begin mapping pair.mapping "$@"; then
    run_single learn learn-mapping --method refined --model "$@" "$made"
    finish
  fi
}
