from pathlib import Path

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import FOLDER, PATH
from ivc_tools.io.overwrite import Destination


@command(example="split-data-dir data/train 2 data/train/split2")
@_options.boolean("--per-utt", help="Let a speaker's utterances go to several shards.")
@click.argument("folder", type=PATH, metavar="DIR")
@click.argument("shards", metavar="N", type=_options.POSITIVE)
@click.argument("out_dir", type=FOLDER)
def main(per_utt: bool, folder: Path, shards: int, out_dir: Destination) -> None:
    """Split a Kaldi data directory into shards, by speaker.

    They go to OUT_DIR/1 to OUT_DIR/N. Shards are contiguous, so tables made from them stay sorted
    when joined in turn.
    """
    from ivc_tools.errors import blaming
    from ivc_tools.io.datadir.directory import read_data_dir
    from ivc_tools.io.datadir.writing import write_shards

    data = read_data_dir(folder)
    with blaming(folder):
        parts = data.split(shards, per_utt)
    write_shards(parts, out_dir)
