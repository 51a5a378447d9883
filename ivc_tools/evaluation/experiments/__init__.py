"""The paper's experiments (sections 4 and 5), on any parallel corpus. `run.py` leads."""
