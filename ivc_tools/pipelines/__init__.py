"""Files in, files out: the jobs that commands and the recipe's steps run."""
