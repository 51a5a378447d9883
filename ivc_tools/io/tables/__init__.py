"""Kaldi's tables: archives, scp files and trial lists."""
