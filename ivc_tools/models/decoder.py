"""The decoder: the envelopes and the voicing with which some voice would say some content.

A voice reaches it as a timbre: the mean and the deviation of its envelopes' shapes, for voiced
sound and for unvoiced. Those need no order of frames, so any voice file gives them.
"""

import numpy as np

from ivc_tools.arrays import Bools, Floats
from ivc_tools.dsp.fourier import dct_basis
from ivc_tools.dsp.spectra import GRID, log_rms
from ivc_tools.models.built_in import built_in
from ivc_tools.models.content import PAIR, UNITS

_COSINES = dct_basis(len(GRID)).astype(np.float32)
_ORDER = 48  # cepstra
# Fine detail is small, and least squares would leave it for last. So it is scaled up.
_SCALES = np.interp(np.arange(_ORDER), (0, 3, 10, 25), (0.5, 0.8, 1.6, 2.5)).astype(np.float32)
_LOUDNESS = -2.0  # of an ordinary frame, below the speech level
_VOICED, _UNVOICED = (-2.5, -1.0), (-4.0, -2.5)  # levels over which a frame comes to count
_USUAL_MOMENTS = np.array([[0], [0.9], [0], [0.9]], np.float32)
_CODE = 72

TO_ENVELOPES = (_COSINES[:, :_ORDER] / _SCALES).T
INPUTS, OUTPUTS = UNITS + PAIR + 1 + _CODE, PAIR * (1 + _ORDER)


def measure_timbre(envelopes: Floats, voiced: Bools) -> Floats:
    """From envelopes less their speech level, [4, GRID]. The first row is the voice's colour."""
    energy, moments = log_rms(envelopes), []
    shapes = envelopes - energy[:, None]
    for kind, levels in (voiced, _VOICED), (~voiced, _UNVOICED):
        weights = kind * np.interp(energy, levels, (0, 1)) + 1e-6
        mean = np.average(shapes, 0, weights)
        moments += [mean, np.sqrt(np.average(np.square(shapes - mean), 0, weights))]
    return np.array(moments, np.float32)


def timbre_code(timbre: Floats) -> Floats:
    """Its cepstra, of about unit size."""
    colour, spread, hiss, hiss_spread = (timbre - _USUAL_MOMENTS) @ _COSINES
    return np.hstack([colour[1:25] / 4, spread[:24], (hiss - colour)[:16] / 3, hiss_spread[:8]])


def decode(inputs: Floats) -> Floats:
    """From `features`, [T / PAIR, OUTPUTS]."""
    return built_in("decoder")(inputs)


def from_outputs(outputs: Floats, colours: Floats) -> tuple[Floats, Floats]:
    """The logit of voicing, [T], and envelopes less their speech level, [T, GRID]."""
    rows = outputs.reshape(-1, 1 + _ORDER)
    return rows[:, 0], rows[:, 1:] @ TO_ENVELOPES + colours + _LOUDNESS


def to_outputs(envelopes: Floats, colour: Floats) -> Floats:
    """What `from_outputs` would turn into those envelopes, [T, n]."""
    return np.asarray((envelopes - colour - _LOUDNESS) @ _COSINES[:, :_ORDER] * _SCALES)


def features(units: Floats, log_f0: Floats, usual: Floats | float, codes: Floats) -> Floats:
    """[T / PAIR, INPUTS], from a contour with no gaps and the voice's usual ln F0, [T] each."""
    height = (log_f0 - usual).reshape(-1, PAIR).mean(axis=1, keepdims=True)
    codes = np.broadcast_to(codes, (len(units), _CODE))
    columns = [units, 3 * (log_f0.reshape(-1, PAIR) - 5.1), 5 * height, codes]
    return np.hstack(columns, dtype=np.float32)
