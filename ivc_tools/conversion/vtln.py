"""The paper's baseline: the source's own MFCC-AR spectra, warped in frequency."""

from dataclasses import dataclass

from ivc_tools.arrays import Floats
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.mfcc_ar import resynthesise


@dataclass(frozen=True)
class Warp:
    alpha: float
    front_end: FrontEnd


def convert(
    samples: Floats, rate: int, warp: Warp, pitch: tuple[Floats, Floats], amount: float
) -> Floats:
    mfcc = extract_mfcc(samples, rate, warp.front_end)
    return resynthesise(samples, rate, mfcc, mfcc, warp.front_end, pitch, amount * warp.alpha)
