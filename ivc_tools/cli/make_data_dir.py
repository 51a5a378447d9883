from pathlib import Path

import click

from ivc_tools.cli._command import command


@command(example="make-data-dir LibriSpeech/dev-clean data/dev")
@click.option("--speaker", metavar="NAME", help="All the audio is of this one speaker.")
@click.argument("audio_dir", type=Path)
@click.argument("data_dir", type=Path)
def main(speaker: str | None, audio_dir: Path, data_dir: Path) -> None:
    """Make a Kaldi data directory from a tree of audio files.

    The first level of AUDIO_DIR names the speaker. A key is the file's name without its extension,
    after the speaker's name where Kaldi's sorting rules need that. If AUDIO_DIR is itself a data
    directory, this writes a clean, sorted copy with the same keys.
    """
    from ivc_tools.io.datadir.directory import from_tree, is_data_dir, read_data_dir, write_data_dir
    from ivc_tools.io.datadir.tree import safe_name
    from ivc_tools.io.output import refuse_overwrite
    from ivc_tools.progress import log

    reader = from_tree
    if is_data_dir(audio_dir):
        refuse_overwrite([audio_dir], [data_dir])
        reader = read_data_dir
    data = reader(audio_dir, safe_name(speaker) if speaker else None)
    write_data_dir(data_dir, data)
    log(f"{data_dir}: {data}")
