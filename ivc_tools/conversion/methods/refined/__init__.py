"""The `refined` method: the paper's model as a prior, refined by the enrollment audio.

docs/refined.md explains it.
"""

from ivc_tools.conversion.method import Method
from ivc_tools.conversion.methods.refined.envelope_map import EnvelopeMap, learn
from ivc_tools.conversion.methods.refined.speaker import SpeakerEnvelopes, enroll
from ivc_tools.conversion.methods.refined.synthesis import convert
from ivc_tools.dsp.pitch import QUICK

METHOD = Method(
    SpeakerEnvelopes,
    EnvelopeMap,
    enroll,
    learn,
    convert,
    pitch_stride=QUICK,
    label="Refined (optimises the long-term spectrum)",
)
