"""The paper's method: the training and conversion stages of Algorithm 1."""

from dataclasses import dataclass, replace

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.enrollment import Enrollment
from ivc_tools.conversion.method import Method, SourceSpeech, Speaker
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.mfcc_ar import resynthesise
from ivc_tools.dsp.vad import speech_frames
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.model import Model


@dataclass(frozen=True, eq=False)
class SpeakerLatent:
    latent: Floats  # ŷ, [Q]


@dataclass(frozen=True, eq=False)
class IvectorShift:
    """f(φ) = φ + shift."""

    shift: Floats  # S (ŷ_tar − ŷ_src), [R]


def enroll(enrollment: Enrollment) -> SpeakerLatent:
    """Steps 2a and 2b."""
    return SpeakerLatent(enrollment.latent())


def learn(
    source: Speaker[SpeakerLatent], target: Speaker[SpeakerLatent], model: Model
) -> IvectorShift:
    """Step 2c."""
    return IvectorShift(model.plda.shift(source.part.latent, target.part.latent))


def convert(speech: SourceSpeech, transform: IvectorShift) -> Floats:
    """Steps 3a to 3d, and the vocoder."""
    model, pitch = speech.model(), (speech.f0, speech.new_f0)
    mfcc = extract_mfcc(speech.samples, speech.rate, model.front_end)
    (ivector,) = model.ivectors([speech_frames(mfcc)])
    mapped = ivector + speech.amount * transform.shift
    converted = convert_frames(model.extractor, mfcc, ivector, mapped)
    return resynthesise(
        speech.samples, speech.rate, mfcc, converted, model.front_end, pitch, memory=speech.memory
    )


def convert_frames(extractor: Extractor, frames: Floats, ivector: Floats, mapped: Floats) -> Floats:
    """Equation 3: ŷ_t = x_t + Σ_c P(c | x_t) (μ_c^tar − μ_c^src), on the utterance's own GMM."""
    source_gmm = replace(extractor.ubm, means=extractor.ubm.means + extractor.offsets(ivector))
    shifts = extractor.offsets(mapped - ivector)
    moves = [alignment.average(shifts) for alignment in source_gmm.align(frames)]
    return frames + np.concatenate(moves) if moves else frames


METHOD = Method(
    SpeakerLatent, IvectorShift, enroll, learn, convert, converts_with_model=True, label="i-vector"
)
