"""Long-term average spectra, their divergence, and the bilinear warp that brings two closest."""

from collections.abc import Iterable

import numpy as np

from ivc_tools.arrays import Floats, Recording
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.dsp.mfcc import (
    bin_frequencies,
    cut_frames,
    mel_filterbank,
    power_spectra,
)

# One analysis for every LTAS, so that divergences compare whatever the model.
ANALYSIS = FrontEnd(preemphasis_coefficient=0.0, normalize_level=True)
WARPS = np.arange(-40, 41) / 200  # to ±0.2, which scales the low formants by 1.5
FLOOR = 1e-9  # of the total power: keeps the divergence finite where a band is empty


def long_term_spectrum(recordings: Iterable[Recording]) -> Floats:
    """The mean power spectrum, on `ANALYSIS`'s FFT bins, scaled to sum to one unless silent."""
    total = np.zeros(len(bin_frequencies(ANALYSIS)))
    for samples, rate in recordings:
        for frames in cut_frames(samples, rate, ANALYSIS):
            total += power_spectra(frames.windowed).sum(axis=0)
    return total / (total.sum() or 1)


def mel_ltas(spectrum: Floats) -> Floats:
    """A long-term spectrum as a distribution over the mel bands."""
    bands: Floats = mel_filterbank(ANALYSIS) @ spectrum + FLOOR
    return bands / np.sum(bands)


def ltas_divergence(target: Floats, other: Floats) -> float:
    """KL(target ‖ other) of two long-term spectra on the mel scale, in nats."""
    p, q = mel_ltas(target), mel_ltas(other)
    return float(p @ np.log(p / q))


def unwarp(hertz: Floats, alpha: float) -> Floats:
    """Where a spectrum warped by `alpha` takes each frequency from. Positive raises the formants.

    The warp is the phase of a first-order all-pass filter, at `ANALYSIS`'s rate. It is the
    identity at that Nyquist frequency, and stays so above it.
    """
    omega = np.minimum(2 * np.pi * hertz / ANALYSIS.rate, np.pi)
    turn: Floats = 2 * np.arctan2(alpha * np.sin(omega), 1 + alpha * np.cos(omega))
    return hertz - turn * ANALYSIS.rate / (2 * np.pi)


def estimate_warp(source: Floats, target: Floats) -> float:
    """The `alpha` that brings the source's long-term spectrum closest to the target's."""
    hertz = bin_frequencies(ANALYSIS)
    warped = (np.interp(unwarp(hertz, alpha), hertz, source) for alpha in WARPS)
    return float(WARPS[np.argmin([ltas_divergence(target, each) for each in warped])])
