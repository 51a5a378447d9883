"""What a voice file keeps of a speaker's spectrum."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.refined.band import WHOLE, Band, find_band
from ivc_tools.conversion.refined.frames import FLOOR, Frames, join, speech_level, thin_out
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import GRID, STRIDE, measure_envelopes, to_analysis_rate

MOST_FRAMES = 12000  # two minutes of speech, in 2 MB; alignment takes their square in time
_SPEECH = -4.0  # 35 dB below the speech level
_MARGIN = 5  # frames of pause that are kept on each side of speech
_SAME_BAND = 4  # points of the grid


@dataclass(frozen=True, eq=False)
class Timbre:
    envelopes: Floats  # [T, GRID], float16, of speech frames in their order
    f0: Floats  # [T]
    band: Band

    def frames(self, band: Band) -> Frames:
        """The frames within a band, with the speech level in that band at zero."""
        envelopes = self.envelopes[:, band.points].astype(np.float32)
        if len(envelopes):
            envelopes -= speech_level(band.energy(envelopes), self.f0 > 0)
        return Frames(envelopes, self.f0)


def describe(recordings: Sequence[Recording], f0s: Sequence[Floats]) -> Timbre:
    """Measure one speaker. Recordings narrower in band than most of the speech are left out."""
    parts = [
        _speech_frames(samples, rate, f0[::STRIDE])
        for (samples, rate), f0 in zip(recordings, f0s, strict=True)
        if len(samples) and np.ptp(samples) > 0
    ]
    if not parts:
        return Timbre(np.zeros((0, len(GRID)), np.float16), np.zeros(0, np.float32), WHOLE)
    edges = np.array([(band.start, band.stop) for _, band in parts])
    each_frame = np.repeat(edges, [len(frames) for frames, _ in parts], axis=0)
    start, stop = (int(edge) for edge in np.median(each_frame, axis=0))
    kept = join([frames for frames, band in parts if band.stop >= stop - _SAME_BAND])
    kept = thin_out(kept, MOST_FRAMES)
    return Timbre(kept.envelopes.astype(np.float16), kept.f0.astype(np.float32), Band(start, stop))


def _speech_frames(samples: Floats, rate: int, f0: Floats) -> tuple[Frames, Band]:
    envelopes = measure_envelopes(to_analysis_rate(samples, rate), f0)
    energy = WHOLE.energy(envelopes)
    level = speech_level(energy, f0 > 0)
    speech = smooth((energy > level + _SPEECH).astype(np.float32), _MARGIN) > 0
    return Frames(np.maximum(envelopes - level, FLOOR), f0)[speech], find_band(envelopes, rate)
