"""How near the target the speech is, before conversion and after."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.speech import isolate
from ivc_tools.dsp.ltas import ltas_divergence
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.measures.distortion import analyse, compare, is_silent
from ivc_tools.evaluation.measures.divergence import divergence_basis
from ivc_tools.evaluation.measures.profile import profile
from ivc_tools.evaluation.report.conversion import LONGEST_SECONDS, Conversion
from ivc_tools.evaluation.tsv import mean_of_known
from ivc_tools.models.model import Model

SOURCE, CONVERTED, TARGET = "Source", "Converted", "Target"


@dataclass(frozen=True)
class Measure:
    name: str
    meaning: str
    form: str  # of a value, for str.format
    values: list[float | None]  # of the source and of the converted speech


class Findings:
    def __init__(self, conversion: Conversion, model: Model) -> None:
        self._sentences, self._model = conversion.sentences, model
        self._speech = {
            SOURCE: [each.source.measured for each in conversion.sentences],
            CONVERTED: [each.converted.measured for each in conversion.sentences],
            TARGET: [each.measured for each in conversion.target],
        }
        self._profiles = {
            role: profile([each for each in own if not is_silent(each[0])], model)
            for role, own in self._speech.items()
        }
        for role, own in self._profiles.items():
            if not own.ivectors.any():
                raise IvcError(f"the {role.lower()} audio is silent; give recordings of speech")

    @property
    def spectra(self) -> dict[str, Floats]:
        return {role: own.spectrum for role, own in self._profiles.items()}

    @property
    def latents(self) -> dict[str, Floats]:
        """Each recording's own ŷ."""
        plda, one = self._model.plda, np.array(1)
        return {role: plda.latents(own.ivectors, one) for role, own in self._profiles.items()}

    def measures(self) -> list[Measure]:
        source, converted, target = self._profiles.values()
        sides, basis = (source, converted), divergence_basis(self._model.extractor)
        gaps = [each.ivectors.mean(axis=0) - target.ivectors.mean(axis=0) for each in sides]
        *pitches, goal = map(_typical_pitch, self._speech.values())
        measures = [
            Measure(
                "Long-term spectrum",
                "KL divergence from the target's, in nats. Lower is nearer. "
                "The refined method optimises the long-term spectrum.",
                "{:.3f}",
                [ltas_divergence(target.spectrum, each.spectrum) for each in sides],
            ),
            Measure(
                "GMM divergence",
                "The paper's D / C, from the target's mean i-vector. Lower is nearer.",
                "{:.4f}",
                [float(np.square(gap @ basis).sum()) for gap in gaps],
            ),
            Measure(
                "Mean pitch",
                f"The target's is {goal:.0f} Hz." if goal else "The target has no voiced speech.",
                "{:.0f} Hz",
                pitches,
            ),
            *self._distortions(),
            Measure(
                "Accepted as the target",
                "Recordings whose PLDA score is above zero. The verifier shares the converter's "
                "models, so it is a lenient judge.",
                "{:.0%}",
                [mean_of_known(each.scores(self._model, target.ivectors) > 0) for each in sides],
            ),
        ]
        return [each for each in measures if each.values != [None, None]]

    def _distortions(self) -> list[Measure]:
        found = []
        for each in self._sentences:
            readings = [x.measured for x in (each.reference, each.source, each.converted) if x]
            if each.reference and all(map(_aligns, readings)):
                reference, *sides = (analyse(*reading) for reading in readings)
                found.append([compare(reference, side) for side in sides])
        against = f"Against the target's reading of {count(len(found), 'sentence')}, after DTW."
        return [
            Measure(
                name,
                f"{against} Lower is nearer.",
                form,
                [mean_of_known(getattr(each[side], field) for each in found) for side in (0, 1)],
            )
            for name, field, form in (
                ("Mel-cepstral distortion", "mcd_db", "{:.2f} dB"),
                ("Log-F0 error", "log_f0_rmse", "{:.3f}"),
            )
        ]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _aligns(recording: Recording) -> bool:
    """Stretches of one reading are not those of the other."""
    samples, rate = recording
    return not is_silent(samples) and len(samples) < LONGEST_SECONDS * rate


def _typical_pitch(recordings: list[Recording]) -> float | None:
    pitch, _ = analyse_pitch([*map(isolate, recordings)])
    return float(np.exp(pitch.mean)) if pitch.voiced_frames else None
