"""Kaldi's data directories, and the utterances of any corpus."""
