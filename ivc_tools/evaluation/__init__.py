"""Measures, the paper's experiments, figures and the report."""
