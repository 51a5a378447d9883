#!/usr/bin/env bash
# Usage: estimate_speaker.sh [OPTIONS] PLDA DATA IVECTOR_DIR DIR
# The latent vector of DATA's speaker (equation 2), as DIR/latent.scp.
cmd=local # this is too little work to queue
. "$(dirname "$0")/../utils/step.sh"

run 1 estimate ivc estimate-speakers "$1" "$2/spk2utt" "scp:$3/ivectors.scp" \
  "ark,scp:$dir/latent.ark,$dir/latent.scp"
