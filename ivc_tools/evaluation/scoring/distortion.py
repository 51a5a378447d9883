"""How far the output lies from the target's reading of the same sentence."""

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.spectra import RATE
from ivc_tools.evaluation.measures import distortion
from ivc_tools.evaluation.scoring.analysis import Clip
from ivc_tools.evaluation.scoring.scorer import (
    Case,
    Measure,
    Scorer,
    Scores,
    Settings,
)
from ivc_tools.evaluation.study import Study


class Distortion(Scorer):
    MEASURES = (
        Measure("mcd_db", "Mel-cepstral distortion", "From the target's reading.", "{:.2f} dB"),
        Measure("f0_rmse_hz", "F0 error", "From the target's reading.", "{:.1f} Hz"),
        Measure("log_f0_rmse", "Log-F0 error", "From the target's reading."),
    )

    @classmethod
    def measures(cls, study: Study) -> list[Measure]:
        return list(cls.MEASURES) * study.has_reference

    def __init__(self, study: Study, settings: Settings) -> None:
        self._cache = settings.cache

    def score(self, output: Clip, case: Case) -> Scores:
        if not case.reference or not (_aligns(case.reference) and _aligns(output)):
            return dict.fromkeys(distortion.Distortion._fields)
        readings = self._read(case.reference, output), self._read(output, case.reference)
        return distortion.compare(*readings)._asdict()

    def _read(self, clip: Clip, other: Clip) -> distortion.Reading:
        other_rate = max(other.original_rate, RATE) if clip.original_rate == RATE else RATE

        def analyse(clip: Clip) -> Floats:
            reading = distortion.analyse(clip.samples, RATE, other_rate)
            return np.column_stack([reading.f0, reading.cepstra])

        frames = self._cache.analysis(f"WORLD beside {other_rate} Hz", analyse)(clip)
        return distortion.Reading(frames[:, 1:], frames[:, 0])


def _aligns(clip: Clip) -> bool:
    return not clip.silent and len(clip.samples) <= distortion.LONGEST_SECONDS * RATE
