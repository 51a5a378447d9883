"""Voice and mapping files. The registry says which classes they may hold."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ivc_tools.arrays import Floats
from ivc_tools.conversion.mapping import Mapping
from ivc_tools.conversion.methods import METHODS, find_method
from ivc_tools.conversion.methods.refined.band import Band
from ivc_tools.conversion.methods.refined.frames import EnvelopeFrames
from ivc_tools.conversion.methods.refined.speaker import from_frames
from ivc_tools.conversion.voice import Voice
from ivc_tools.dsp.spectra import GRID
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.models.stored import load


@dataclass(frozen=True, eq=False)
class EnvelopesInOrder:
    """What format 1 kept for `refined`. It is summarised as it is read."""

    envelopes: Floats
    f0: Floats
    band: Band
    latent: Floats

    def __post_init__(self) -> None:
        if self.envelopes.shape != (*self.f0.shape, len(GRID)):
            raise IvcError("is damaged: its frames do not fit together; make or copy it again")


def load_voice(path: str | Path) -> Voice:
    """Parts for methods that this installation lacks are left out."""

    def part_types(fields: dict[str, Any]) -> dict[str, Any]:
        known = (name for name in fields["parts"]["fields"] if name in METHODS)
        return {"parts": {name: find_method(name).part | EnvelopesInOrder for name in known}}

    voice = load(path, Voice, part_types)
    if isinstance(old := voice.parts.get("refined"), EnvelopesInOrder):
        frames = EnvelopeFrames(old.envelopes, old.f0)
        with blaming(path):
            voice.parts["refined"] = from_frames(frames, old.band, old.latent)
    return voice


def load_mapping(path: str | Path) -> Mapping:
    return load(path, Mapping, lambda x: {"transform": find_method(x["method"]).transform})
