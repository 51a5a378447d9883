"""Distances and error rates, from arrays."""
