# shellcheck shell=bash
# The runner of the recipe's jobs, unless --cmd names another. For example:
#
#   local --max-jobs-run 4                 this machine
#   slurm --mem 4G --num-threads 2         a Slurm cluster
#   utils/queue.pl --mem 4G                any runner of Kaldi's

export cmd=local
