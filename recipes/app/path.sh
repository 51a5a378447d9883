# shellcheck shell=bash
# Puts the runners on PATH, and the commands: those in $IVC_BIN, or else this checkout's. An
# installed `ivc` that is on PATH already needs neither.

ivc_root=$(readlink -m "${BASH_SOURCE[0]}/../../..")
export PATH=$ivc_root/recipes/runners:$PATH
[[ ! -x ${IVC_BIN:-$ivc_root/bin}/ivc ]] || PATH=${IVC_BIN:-$ivc_root/bin}:$PATH
export SOX_OPTS="-R ${SOX_OPTS-}" # repeatable dither, or a wav.scp's sox never gives the same twice
