from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import VOICE, WAVS

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances
    from ivc_tools.io.models.folder import ModelFolder


@command(example="ivc enroll her/ her.voice")
@_options.model
@click.argument("audio", type=WAVS, nargs=-1, required=True)
@click.argument("voice", type=VOICE)
def main(audio: list[Utterances], voice: str, model_folder: ModelFolder) -> None:
    """Enroll a speaker, into a voice file.

    The file stands in for the audio as --source or --target. AUDIO is files, folders or data
    directories. If several people speak, the voice is of the one who speaks most. The last lines
    give the seconds of speech, and its pitch, band and noise level.
    """
    from ivc_tools.conversion.methods import METHODS
    from ivc_tools.io.description import as_lines, describe_voice
    from ivc_tools.io.models.stored import save
    from ivc_tools.pipelines.enrollment import read_voice
    from ivc_tools.progress import log

    enrolled = read_voice(audio, model_folder.load(), list(METHODS))
    save(voice, enrolled)
    log(as_lines(describe_voice(enrolled)))
