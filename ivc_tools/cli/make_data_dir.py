from pathlib import Path

import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import FOLDER, TEXT, TREE_OR_DATA_DIR, chosen_channel
from ivc_tools.io.overwrite import Destination


@command(example="make-data-dir corpus/ data/train")
@click.option("--speaker", type=TEXT, metavar="NAME", help="All the audio is of this one speaker.")
@click.argument("audio_dir", type=TREE_OR_DATA_DIR)
@click.argument("data_dir", type=FOLDER)
def main(speaker: str | None, audio_dir: Path, data_dir: Destination) -> None:
    """Make a Kaldi data directory from a tree of audio.

    The first level of AUDIO_DIR names the speaker. A key is the file's name without its extension,
    after the speaker's name where Kaldi's sorting rules need that. If AUDIO_DIR is itself a data
    directory, this writes a clean, sorted copy with the same keys. --channel goes into the fifth
    column of segments. Earlier tables that would contradict the new ones go to DATA_DIR/.backup.
    """
    from ivc_tools.io.audio.finding import list_audio
    from ivc_tools.io.datadir.directory import from_tree, is_data_dir, read_data_dir
    from ivc_tools.io.datadir.tree import safe_name
    from ivc_tools.io.datadir.writing import write_data_dir
    from ivc_tools.progress import log

    folder, speaker = data_dir.whole(), safe_name(speaker) if speaker else None
    tree = None if is_data_dir(audio_dir) else list_audio(audio_dir.resolve())
    data = from_tree(tree, speaker) if tree else read_data_dir(audio_dir, speaker)
    if (channel := chosen_channel().number) is not None:
        data = data.on_channel(channel)
    write_data_dir(folder, data)
    log(f"{folder}: {data}" + (f"; {tree.passed_over}" if tree and tree.passed_over else ""))
