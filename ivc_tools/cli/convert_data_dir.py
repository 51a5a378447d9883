from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import DATA_DIR, DESTINATION, INPUT, TEXT, chosen_channel
from ivc_tools.io.overwrite import Destination

if TYPE_CHECKING:
    from ivc_tools.conversion.controls import Controls
    from ivc_tools.io.models.folder import ModelFolder


@command(
    example="convert-data-dir data/train pairs data/train_vc\n"
    "$cmd JOB=1:2 log/vc.JOB.log convert-data-dir --shard JOB 2 data/train pairs data/vc/JOB"
)
@click.option(
    "--target-data",
    type=DATA_DIR,
    metavar="DIR",
    help="The data directory that holds the target speakers.",
    show_default="DATA_DIR",
)
@click.option(
    "--invent",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Invent N targets for each speaker, in place of PAIRS.",
)
@_options.seed
@click.option("--prefix", type=TEXT, default="vc", help="The start of every new key and speaker.")
@_options.shard("Do only this one of N parts, split by speaker. Give each its own OUT_DIR.")
@_options.skip_failed
@_options.method()
@_options.controls()
@_options.model
@_options.num_threads
@click.argument("data_dir", type=DATA_DIR)
@click.argument("pairs", type=INPUT, nargs=-1, metavar="[PAIRS]")
@click.argument("out_dir", type=DESTINATION)
def main(
    data_dir: Path,
    pairs: list[str],
    out_dir: Destination,
    target_data: Path | None,
    invent: int | None,
    seed: int,
    prefix: str,
    shard: tuple[int, int],
    skip_failed: bool,
    method: str,
    controls: Controls,
    model_folder: ModelFolder,
    threads: int,
) -> None:
    """Convert a Kaldi data directory into a new one.

    Each line of PAIRS is a source speaker and one or more targets: speakers, or voice files. The
    audio goes to OUT_DIR/wav, and text and the other tables are carried over.
    """
    from ivc_tools.pipelines.corpus import CorpusConverter, CorpusPlan, Invented
    from ivc_tools.progress import log

    if len(pairs) != (0 if invent else 1) or (invent and target_data):
        raise click.UsageError("give DATA_DIR PAIRS OUT_DIR; or --invent N DATA_DIR OUT_DIR")
    targets = Invented(invent, seed) if invent else pairs[0]
    plan = CorpusPlan(data_dir, targets, target_data, prefix, shard, chosen_channel())
    converter = CorpusConverter(method, controls, model_folder.load(), threads)
    log(f"{out_dir.path}: {converter.convert(plan, out_dir, skip_failed)}")
