from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import WAVS, output
from ivc_tools.io import kinds

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances


@command(example="estimate-pitch me/ me.pitch\nestimate-pitch her/ her.pitch")
@click.argument("wavs", type=WAVS)
@click.argument("pitch", type=output(kinds.PITCH))
def main(wavs: Utterances, pitch: str) -> None:
    """Find a speaker's F0 range and log-F0 statistics."""
    import math

    from ivc_tools.io.models.stored import save
    from ivc_tools.pipelines.enrollment import read_pitch
    from ivc_tools.progress import log

    profile = read_pitch(wavs)
    log(f"mean F0 {math.exp(profile.mean):.1f} Hz, log-F0 deviation {profile.deviation:.3f}")
    save(pitch, profile)
