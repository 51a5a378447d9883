"""Figure 2: one frame, from its spectrum through its MFCCs to an all-pole filter."""

from dataclasses import replace

import numpy as np

from ivc_tools.arrays import Floats, Recording
from ivc_tools.dsp.envelope import log_envelope
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.dsp.mfcc import (
    FLOOR,
    bin_frequencies,
    cut_frames,
    extract_mfcc,
    mel,
    mel_corners,
    power_spectra,
)
from ivc_tools.dsp.mfcc_ar import mfcc_ar

Curves = dict[str, tuple[Floats, Floats]]
"""Each curve's frequencies in Hz and its levels in dB."""


def fit_strongest_frame(recording: Recording, front_end: FrontEnd) -> Curves:
    blocks = cut_frames(*recording, replace(front_end, preemphasis_coefficient=0.0))
    spectra = np.concatenate([power_spectra(block.windowed) for block in blocks])
    strongest = int(spectra.sum(axis=1).argmax())
    mfcc = extract_mfcc(*recording, front_end)[strongest : strongest + 1]

    hertz = bin_frequencies(front_end)
    centres = np.interp(mel_corners(front_end)[1:-1], mel(hertz), hertz)
    (polynomial,), (log_gain,) = mfcc_ar(mfcc, front_end, front_end.rate)
    response = np.abs(np.fft.rfft(polynomial, front_end.fft_size))
    log_powers = {
        "spectrum": (hertz, np.log(np.maximum(spectra[strongest], FLOOR))),
        "mel_bands": (centres, log_envelope(mfcc, front_end, centres)[0]),
        "interpolated": (hertz, log_envelope(mfcc, front_end, hertz)[0]),
        "all_pole": (hertz, 2 * (log_gain - np.log(response))),
    }
    return {name: (at, 10 / np.log(10) * level) for name, (at, level) in log_powers.items()}
