"""Voices, the mapping between two of them, and one module a method."""
