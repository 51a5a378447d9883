"""Anonymizing a file, a folder or a data directory into another of its kind."""
