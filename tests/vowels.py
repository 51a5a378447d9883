"""A steady vowel whose F0 contour, cycles and spectrum are known exactly."""

import numpy as np

from ivc_tools.dsp.pitch import FRAME_SHIFT, count_frames


def amplitude(hertz):
    """Formants at 700 and 1800 Hz on a falling slope."""
    peaks = sum(4 / (1 + ((hertz - formant) / 250) ** 2) for formant in (700, 1800))
    return 0.005 * (1 + peaks) / (1 + hertz / 1000)


def vowel(f0, rate=16000, seconds=1.0, vibrato=0.0):
    """The samples, and the true F0 of each frame. Without vibrato, cycle k peaks at k / f0."""
    times = np.arange(round(seconds * rate)) / rate
    contour = f0 * np.exp(vibrato * np.sin(2 * np.pi * 3 * times))
    phase = 2 * np.pi * (np.cumsum(contour) - contour[0]) / rate
    harmonics = np.arange(1, 3600 // contour.max())[:, None]
    samples = (amplitude(harmonics * contour) * np.cos(harmonics * phase)).sum(axis=0)
    instants = np.arange(count_frames(len(times), rate)) * FRAME_SHIFT
    return samples.astype(np.float32), np.interp(instants, times, contour).astype(np.float32)


def snr(reference, other):
    error = np.sum(np.square(reference - other, dtype=float))
    return 10 * np.log10(np.sum(np.square(reference, dtype=float)) / (error + 1e-30))
