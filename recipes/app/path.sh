# shellcheck shell=bash
# Puts the commands on PATH: those in $IVC_BIN, or else this checkout's. An installed `ivc` that is
# on PATH already needs neither.

ivc_bin=${IVC_BIN:-$(readlink -m "${BASH_SOURCE[0]}/../../../bin")}
if [[ -x $ivc_bin/ivc ]]; then
  export PATH=$ivc_bin:$PATH
fi
