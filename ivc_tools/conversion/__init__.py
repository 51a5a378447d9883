"""Voices, the mapping between two of them, and one module a method."""

METHODS = ("refined", "ivector", "vtln")
"""The first is the default."""
