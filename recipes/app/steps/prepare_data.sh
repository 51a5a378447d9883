#!/usr/bin/env bash
# Usage: prepare_data.sh [OPTIONS] SPEECH DIR
# A tree of audio or a data directory, as a sorted data directory with nothing but its audio.
speaker='' # if all of it is one speaker's, their name
channel=-1 # of a stereo file, from 0; -1 mixes them
cmd=local  # this is too little work to queue
. "$(dirname "$0")/../utils/step.sh" # run-step: lists-only

run 1 list ivc make-data-dir ${speaker:+--speaker="$speaker"} --channel="$channel" "$1" "$scratch/data"
copy_listing "$scratch/data"
