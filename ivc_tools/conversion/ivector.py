"""The paper's method: Algorithm 1's conversion stage."""

from dataclasses import dataclass, replace

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.mfcc_ar import resynthesise
from ivc_tools.dsp.vad import speech_frames
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.identity import require_same_model
from ivc_tools.models.model import Model


@dataclass(frozen=True, eq=False)
class IvectorShift:
    """Step 2c: f(φ) = φ + shift."""

    shift: Floats  # S (ŷ_tar − ŷ_src), [R]
    model_id: str


def convert_frames(extractor: Extractor, frames: Floats, ivector: Floats, mapped: Floats) -> Floats:
    """Equation 3: ŷ_t = x_t + Σ_c P(c | x_t) (μ_c^tar − μ_c^src), on the utterance's own GMM."""
    source_gmm = replace(extractor.ubm, means=extractor.ubm.means + extractor.offsets(ivector))
    shifts = extractor.offsets(mapped - ivector)
    moves = [alignment.average(shifts) for alignment in source_gmm.align(frames)]
    return frames + np.concatenate(moves) if moves else frames


def convert(
    samples: Floats,
    rate: int,
    mapper: IvectorShift,
    pitch: tuple[Floats, Floats],
    amount: float,
    model: Model,
) -> Floats:
    """Steps 3a to 3d, and the vocoder."""
    require_same_model("model", {"the mapping": mapper.model_id, "this run": model.id})
    mfcc = extract_mfcc(samples, rate, model.front_end)
    (ivector,) = model.ivectors([speech_frames(mfcc)])
    converted = convert_frames(model.extractor, mfcc, ivector, ivector + amount * mapper.shift)
    return resynthesise(samples, rate, mfcc, converted, model.front_end, pitch)
