# shellcheck shell=bash disable=SC2034,SC2154  # variables are shared by all parts of run.sh
# The settings of the model. An option file is only ever read as data.

declare -A conf
shipped_conf=$(readlink -m "$recipe/../../conf")

# Prints an option file without its comments, blank lines, byte-order mark and carriage returns.
option_lines() { # FILE
  LC_ALL=C sed -E '1s/^\xEF\xBB\xBF//; s/\r/\n/g' -- "$1" |
    LC_ALL=C sed -E 's/(^|\s)#.*//; s/^\s+|\s+$//g; s/\s*=\s*/=/' | awk NF
}

read_conf() { # FILE...
  local file
  for file in "$shipped_conf/default.conf" "$@"; do
    [[ -e $file || ! -f $shipped_conf/${file#conf/} ]] || file=$shipped_conf/${file#conf/}
    [[ -r $file && ! -d $file ]] ||
      die "$file: cannot read it; --conf takes a file like $shipped_conf/default.conf"
    read_settings "$file"
  done
  ((conf[speaker-dim] <= conf[ivector-dim])) ||
    die "$file: speaker-dim is ${conf[speaker-dim]}; lower it to ivector-dim, ${conf[ivector-dim]}"
  front_end=$(option_lines "$shipped_conf/mfcc.conf")
  # Another file adds to ours, since Kaldi's defaults make cepstra that cannot be inverted.
  [[ ${conf[mfcc-config]} -ef $shipped_conf/mfcc.conf ]] ||
    front_end+=$'\n'$(option_lines "${conf[mfcc-config]}")
}

read_settings() { # FILE
  local name value
  while IFS='=' read -r name value; do
    name=${name#--} name=${name//_/-}
    [[ ! $value =~ ^\"(.*)\"$ && ! $value =~ ^\'(.*)\'$ ]] || value=${BASH_REMATCH[1]}
    case $name in
      num-gauss | ubm-iters | ivector-dim | tmatrix-iters | speaker-dim | plda-iters)
        require_count "$1: $name" "$value"
        ;;
      seed) [[ $value =~ ^[0-9]+$ ]] || die "$1: seed is '$value'; give a whole number" ;;
      covariance)
        [[ $value =~ ^(diag|full)$ ]] || die "$1: covariance is '$value'; choose diag or full"
        ;;
      mfcc-config)
        [[ $value == /* ]] || value=$(dirname -- "$1")/$value
        [[ -f $value ]] || die "$1: $value is missing; give mfcc-config relative to this file"
        ;;
      *) die "$1: '$name' is not a setting; use those in $shipped_conf/default.conf" ;;
    esac
    conf[$name]=$value
  done < <(option_lines "$1")
}
