from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import AUDIO_OR_DATA_DIR, DESTINATION, INPUT, SPEAKER, chosen_channel
from ivc_tools.io.audio.finding import AudioFiles
from ivc_tools.io.overwrite import Destination

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances


@command(
    example="ivc anonymize mine.wav nobody.wav\n"
    "ivc anonymize --key-file secret.key --rename names.txt data/train data/train_anon\n"
    "ivc anonymize --rttm meeting.rttm meeting.wav shared.wav"
)
@click.option(
    "--key-file",
    type=INPUT,
    metavar="FILE",
    help="A secret of 16 bytes or more, by which each speaker keeps one voice in every run.",
)
@click.option(
    "--rttm", type=INPUT, metavar="FILE", help="Who speaks when, so that each gets their own voice."
)
@click.option("--target", type=SPEAKER, metavar="VOICE", help="Give everyone this one voice.")
@click.option(
    "--rename",
    "key_table",
    type=DESTINATION,
    metavar="TABLE",
    help="Replace all names, and list the old ones in this file, outside OUTPUT.",
)
@_options.suffix
@_options.shard("Do only this one of N parts. Give each its own OUTPUT, and its own TABLE.")
@_options.skip_failed
@_options.num_threads
@click.argument("inputs", type=AUDIO_OR_DATA_DIR, metavar="INPUT")
@click.argument("output", type=DESTINATION, metavar="OUTPUT")
def main(
    inputs: AudioFiles | Path,
    output: Destination,
    key_file: str | None,
    rttm: str | None,
    target: Utterances | None,
    key_table: Destination | None,
    suffix: str,
    shard: tuple[int, int],
    skip_failed: bool,
    threads: int,
) -> str:
    """Hide who speaks, and keep what is said.

    INPUT is a file, a folder or a Kaldi data directory, and OUTPUT is of the same kind. Each
    recording is spoken again in a new, invented voice, with its timing. Words, accent and rhythm
    are not hidden.
    """
    from ivc_tools.conversion.anonymity.anonymizer import Anonymizer
    from ivc_tools.conversion.anonymity.secret import Secret
    from ivc_tools.io.private import read_key, require_outside
    from ivc_tools.pipelines.anonymization.run import Anonymization
    from ivc_tools.pipelines.enrollment import read_any_voice

    if key_file is not None and target:
        raise click.UsageError("--key-file and --target both choose the voices; give one")
    for private in filter(None, (key_file, rttm)):
        require_outside(private, output.path)
    secret = Secret() if key_file is None else read_key(key_file)
    anonymizer = Anonymizer(secret, read_any_voice(target) if target else None)
    job = Anonymization(anonymizer, output, key_table, rttm, shard, skip_failed, threads)
    if isinstance(inputs, Path):
        return job.of_data_dir(inputs, chosen_channel())
    return job.of_files(inputs, chosen_channel(), suffix)
