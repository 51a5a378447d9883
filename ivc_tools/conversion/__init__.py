"""Voices, the mapping between two of them, and the methods that learn and apply one."""
