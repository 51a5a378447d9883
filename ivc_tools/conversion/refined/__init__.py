"""The `refined` method: the paper's model as a prior, refined by the enrolment audio.

docs/refined.md explains it. `describe` runs once a speaker, `learn` once a pair, and `convert` on
each piece of audio.
"""

from ivc_tools.conversion.refined.refinement import Refinement, learn
from ivc_tools.conversion.refined.synthesis import convert
from ivc_tools.conversion.refined.timbre import Timbre, describe

__all__ = ["Refinement", "Timbre", "convert", "describe", "learn"]
