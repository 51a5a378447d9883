#!/usr/bin/env bash
# Usage: make_model.sh [OPTIONS] EXTRACTOR PLDA DIR
# A folder for `ivc convert --model`, from the two files.
. "$(dirname "$0")/../utils/step.sh"

cat "$1" >"$dir/extractor.mdl"
cat "$2" >"$dir/plda.mdl"
