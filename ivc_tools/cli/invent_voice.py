from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import VOICE

if TYPE_CHECKING:
    from ivc_tools.io.models.folder import ModelFolder


@command(example="ivc invent-voice --seed 7 --sex f nobody.voice")
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    show_default="the system's randomness",
    help="One seed always gives one voice.",
)
@click.option(
    "--sex",
    type=click.Choice(["f", "m"], case_sensitive=False),
    show_default="either",
    help="Of a woman's pitch and timbre, or a man's.",
)
@_options.model
@click.argument("voice", type=VOICE)
def main(voice: str, seed: int | None, sex: str | None, model_folder: ModelFolder) -> None:
    """Invent a voice that belongs to nobody.

    The file serves wherever an enrolled one does, as the --target of ivc convert or ivc anonymize.
    """
    import numpy as np

    from ivc_tools.conversion.anonymity.invention import invent_voice
    from ivc_tools.io.description import as_lines, describe_voice
    from ivc_tools.io.models.stored import save
    from ivc_tools.progress import log

    invented = invent_voice(np.random.default_rng(seed), sex, model_folder.load())
    save(voice, invented)
    log(as_lines(describe_voice(invented)))
