"""The paper's baseline: the source's own MFCC-AR spectra, warped in frequency."""

from dataclasses import dataclass

from ivc_tools.arrays import Floats
from ivc_tools.conversion.enrollment import Enrollment
from ivc_tools.conversion.method import Method, SourceSpeech, Speaker
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.dsp.ltas import estimate_warp, long_term_spectrum
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.mfcc_ar import resynthesise
from ivc_tools.models.model import Model


@dataclass(frozen=True, eq=False)
class Ltas:
    spectrum: Floats  # the long-term average, [bins]


@dataclass(frozen=True)
class Warp:
    alpha: float
    front_end: FrontEnd


def enroll(enrollment: Enrollment) -> Ltas:
    return Ltas(long_term_spectrum(enrollment.utterances))


def learn(source: Speaker[Ltas], target: Speaker[Ltas], model: Model) -> Warp:
    return Warp(estimate_warp(source.part.spectrum, target.part.spectrum), model.front_end)


def convert(speech: SourceSpeech, warp: Warp) -> Floats:
    mfcc = extract_mfcc(speech.samples, speech.rate, warp.front_end)
    pitch, alpha = (speech.f0, speech.new_f0), speech.amount * warp.alpha
    return resynthesise(
        speech.samples, speech.rate, mfcc, mfcc, warp.front_end, pitch, alpha, speech.memory
    )


METHOD = Method(Ltas, Warp, enroll, learn, convert, label="VTLN")
