"""Hiding who speaks. docs/anonymize.md explains it."""
