"""The mapping from one voice to another, by any of the methods, and its use on audio."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ivc_tools.arrays import Floats
from ivc_tools.conversion import METHODS, ivector, refined, vtln
from ivc_tools.conversion.controls import Controls, plan_pitch
from ivc_tools.conversion.pieces import in_pieces
from ivc_tools.conversion.prior import Prior
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.conversion.voice import Voice
from ivc_tools.dsp.ltas import estimate_warp
from ivc_tools.errors import IvcError
from ivc_tools.models.identity import require_same_model
from ivc_tools.models.model import Model

Transform = refined.Refinement | ivector.IvectorShift | vtln.Warp


@dataclass(frozen=True, eq=False)
class Mapping:
    source_pitch: PitchProfile
    target_pitch: PitchProfile
    transform: Transform  # of the spectrum


def learn(source: Voice, target: Voice, method: str, model: Model) -> Mapping:
    ids = {"the source": source.model_id, "the target": target.model_id, "this run": model.id}
    require_same_model("model", ids)
    transform: Transform
    match method:
        case "refined":
            prior = Prior(model, source.latent, target.latent)
            transform = refined.learn(
                source.timbre, target.timbre, source.pitch, target.pitch, prior
            )
        case "ivector":
            shift = model.plda.shift(source.latent, target.latent)
            transform = ivector.IvectorShift(shift, model.id)
        case "vtln":
            transform = vtln.Warp(estimate_warp(source.spectrum, target.spectrum), model.front_end)
        case _:
            raise IvcError(f"there is no method '{method}'; choose from {', '.join(METHODS)}")
    return Mapping(source.pitch, target.pitch, transform)


def convert(
    blocks: Iterable[Floats],
    rate: int,
    mapping: Mapping,
    controls: Controls,
    model: Callable[[], Model],
    threads: int = 1,
) -> Iterator[Floats]:
    """Convert a recording of any length. `model` is called only if the method needs one."""

    def convert_piece(samples: Floats) -> Floats:
        pitch = plan_pitch(samples, rate, mapping.source_pitch, mapping.target_pitch, controls)
        match transform := mapping.transform:
            case ivector.IvectorShift():
                return ivector.convert(samples, rate, transform, pitch, controls.amount, model())
            case vtln.Warp():
                return vtln.convert(samples, rate, transform, pitch, controls.amount)
            case refined.Refinement():
                return refined.convert(samples, rate, transform, *pitch, controls.amount)

    return in_pieces(convert_piece, blocks, rate, threads)
