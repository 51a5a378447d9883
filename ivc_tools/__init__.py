"""Non-parallel voice conversion with i-vectors and PLDA. The Python API is `ivc_tools.api`."""

__version__ = "0.1.0"
