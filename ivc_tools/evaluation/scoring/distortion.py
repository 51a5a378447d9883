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
        self._frames = settings.cache.analysis("WORLD", _world_frames)

    def score(self, output: Clip, case: Case) -> Scores:
        if not case.reference or not all(map(_aligns, clips := (case.reference, output))):
            return dict.fromkeys(distortion.Distortion._fields)
        readings = (distortion.Reading(x[:, 1:], x[:, 0]) for x in map(self._frames, clips))
        return distortion.compare(*readings)._asdict()


def _world_frames(clip: Clip) -> Floats:
    reading = distortion.analyse(clip.samples, RATE)
    return np.column_stack([reading.f0, reading.cepstra])


def _aligns(clip: Clip) -> bool:
    return not clip.silent and len(clip.samples) <= distortion.LONGEST_SECONDS * RATE
