"""What the measures that need no alignment know of some recordings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats, Recording
from ivc_tools.dsp.ltas import long_term_spectrum
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.vad import speech_frames
from ivc_tools.models.model import Model
from ivc_tools.models.verification import Verifier


@dataclass(frozen=True, eq=False)
class Profile:
    spectra: Floats  # each recording's long-term spectrum, [N, bins]
    ivectors: Floats  # [N, R]

    @property
    def spectrum(self) -> Floats:
        """The long-term spectrum of them all, in which each counts alike."""
        return np.asarray(self.spectra.mean(axis=0))

    def scores(self, model: Model, enrollment: Floats) -> Floats:
        """Each recording's verification score, against the speaker with those i-vectors."""
        tests = np.arange(len(self.ivectors))
        return Verifier(model.plda, [enrollment], self.ivectors).score(np.zeros_like(tests), tests)


def profile(recordings: Sequence[Recording], model: Model) -> Profile:
    spectra = np.array([long_term_spectrum([each]) for each in recordings])
    return Profile(spectra, model.ivectors(speech_of(each, model) for each in recordings))


def speech_of(recording: Recording, model: Model) -> Floats:
    return speech_frames(extract_mfcc(*recording, model.front_end))
