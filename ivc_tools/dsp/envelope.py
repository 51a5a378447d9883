"""From MFCCs back to a spectral envelope: the paper's equation 4.

    x̂ = exp(D⁺ x)        X_j ≈ exp(H̃ᵀ log x̂)_j / Σ_i (Hᵀ H)_ij

As printed, this divides by zero outside the filterbank, and the level would leak into the outer
bins. So H̃'s weights sum to one in every bin, and beyond the outer filters' centres their values
are held. Σ_i (Hᵀ H)_ij is then H̃ᵀ applied to the filters' areas.
"""

from functools import cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.dsp.mfcc import liftered_dct, mel, mel_corners, mel_filterbank, triangles


def log_envelope(mfcc: Floats, front_end: FrontEnd, hertz: Floats) -> Floats:
    """log X at any frequencies, [T, len(hertz)], with liftering and pre-emphasis undone."""
    front_end.require_invertible()
    centres = 700 * np.expm1(mel_corners(front_end)[1:-1] / 1127)
    held = np.clip(hertz, centres[0], centres[-1])
    interpolation = triangles(mel(held), front_end)  # H̃, [M, N]
    areas = mel_filterbank(front_end).sum(axis=1) @ interpolation
    delay = np.exp(-2j * np.pi * held / front_end.rate)
    emphasis = np.abs(1 - front_end.preemphasis_coefficient * delay) ** 2
    envelope: Floats = mfcc @ (_inverse_dct(front_end) @ interpolation) - np.log(areas * emphasis)
    return envelope


@cache
def _inverse_dct(front_end: FrontEnd) -> Floats:
    """D⁺ᵀ, [F, M]."""
    return np.linalg.pinv(liftered_dct(front_end)).T
