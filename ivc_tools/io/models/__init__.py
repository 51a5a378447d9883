"""Files of models, statistics, voices and mappings: our format, and Kaldi's."""
