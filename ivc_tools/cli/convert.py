from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import AUDIO, DESTINATION, INPUT, MAPPING, SPEAKER, chosen_channel
from ivc_tools.io.audio.finding import AudioFiles
from ivc_tools.io.overwrite import Destination

if TYPE_CHECKING:
    from ivc_tools.conversion.controls import Controls
    from ivc_tools.io.datadir.utterances import Utterances
    from ivc_tools.io.models.folder import ModelFolder


@command(
    example="ivc convert --target her/ mine.wav as-her.wav\n"
    "ivc convert --source me/ --target her.voice --save-mapping pair.mapping in/ out/\n"
    "ivc convert --mapping pair.mapping --amount 0.5 mine.wav halfway.flac\n"
    "ivc convert --pitch-shift 3 --formant-shift 1 --tempo 1.1 mine.wav edited.wav"
)
@click.option(
    "--source",
    "sources",
    type=SPEAKER,
    metavar="AUDIO",
    multiple=True,
    help="Who speaks in INPUT. Without it, the inputs enroll their own speakers.",
)
@click.option(
    "--target", "targets", type=SPEAKER, metavar="AUDIO", multiple=True, help="Whom to sound like."
)
@_options.method()
@click.option(
    "--mapping", type=INPUT, metavar="FILE", help="A saved mapping, in place of the three above."
)
@click.option("--save-mapping", type=MAPPING, metavar="FILE", help="Also keep what was learnt.")
@_options.controls()
@_options.suffix
@_options.model
@_options.num_threads
@click.argument("inputs", type=AUDIO, metavar="INPUT")
@click.argument("output", type=DESTINATION, metavar="OUTPUT")
def main(
    inputs: AudioFiles,
    output: Destination,
    sources: list[Utterances],
    targets: list[Utterances],
    method: str,
    mapping: str | None,
    save_mapping: str | None,
    controls: Controls,
    suffix: str,
    model_folder: ModelFolder,
    threads: int,
) -> None:
    """Make recordings sound like another speaker.

    AUDIO is a file or a folder, and may be repeated; or it is a voice file from ivc enroll. INPUT
    and OUTPUT are both files or both folders. The output keeps the input's rate and, but for
    --tempo, its length. --channel also applies to any AUDIO that is not mono.

    The shifts, --pitch-range and --tempo come on top of the conversion. With no target, they edit
    the voice as it is.
    """
    from ivc_tools.conversion.converter import Converter
    from ivc_tools.io.models.stored import save
    from ivc_tools.io.models.voices import load_mapping
    from ivc_tools.pipelines.conversion import (
        AnyConverter,
        convert_files,
        pair_files,
    )
    from ivc_tools.pipelines.enrollment import learn_mapping, read_voice
    from ivc_tools.pipelines.self_enrollment import SelfEnrollingConverter

    _options.require_a_conversion()
    if save_mapping and not sources:
        raise click.UsageError("--save-mapping needs --source")
    model = model_folder.load
    pairs = pair_files(inputs, output, suffix)

    converter: AnyConverter
    if mapping:
        converter = Converter(load_mapping(mapping), controls, model, mapping)
    elif not targets:
        converter = Converter(None, controls, model)
    elif sources:
        learnt = learn_mapping(sources, targets, method, model())
        converter = Converter(learnt, controls, model)
        if save_mapping:
            save(save_mapping, learnt)
    else:
        target = read_voice(targets, model(), [method])
        converter = SelfEnrollingConverter(target, method, controls, model())
    convert_files(converter, pairs, chosen_channel(), threads)
