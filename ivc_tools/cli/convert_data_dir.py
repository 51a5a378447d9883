from pathlib import Path

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.errors import IvcError, blaming


@command(
    example="convert-data-dir data/train conf/source2target data/train_vc\n"
    "run.pl JOB=1:8 log/vc.JOB.log convert-data-dir --shard JOB 8 data/train pairs data/vc/JOB"
)
@click.option(
    "--target-data",
    metavar="DIR",
    type=Path,
    help="The data directory that holds the target speakers.",
    show_default="DATA_DIR",
)
@click.option("--prefix", default="vc", help="The start of every new key and speaker.")
@click.option(
    "--shard",
    type=(_options.POSITIVE, _options.POSITIVE),
    default=(1, 1),
    metavar="JOB N",
    help="Do only this one of N parts, split by speaker. Give each its own OUT_DIR.",
)
@_options.boolean("--skip-failed", help="Leave out the utterances that cannot be converted.")
@_options.method
@_options.controls
@_options.model
@_options.num_threads
@click.argument("data_dir", type=Path)
@click.argument("pairs")
@click.argument("out_dir", type=Path)
def main(
    data_dir: Path,
    pairs: str,
    out_dir: Path,
    target_data: Path | None,
    prefix: str,
    shard: tuple[int, int],
    skip_failed: bool,
    method: str,
    amount: float,
    keep_pitch: bool,
    pitch_shift: float,
    model_dir: str | None,
    threads: int,
) -> None:
    """Convert a Kaldi data directory into a new one that combines with it.

    Each line of PAIRS is a source speaker and one or more targets: speakers, or voice files. The
    audio goes to OUT_DIR/wav, and text and the other tables are carried over.
    """
    from ivc_tools.conversion.controls import Controls
    from ivc_tools.conversion.mapping import Mapping
    from ivc_tools.io.audio.decoding import audio_header
    from ivc_tools.io.datadir.augmentation import (
        Copy,
        converted_data_dir,
        plan_copies,
        read_pairs,
        shard_of,
    )
    from ivc_tools.io.datadir.directory import read_data_dir, write_data_dir
    from ivc_tools.io.datadir.tree import safe_name
    from ivc_tools.io.datadir.utterances import list_data_dir
    from ivc_tools.io.output import output_path, refuse_overwrite
    from ivc_tools.pipelines.batch import run_batch
    from ivc_tools.pipelines.conversion import Converter
    from ivc_tools.pipelines.corpus import enrol_targets, with_mappings
    from ivc_tools.progress import log

    converter = Converter(model_dir, Controls(amount, keep_pitch, pitch_shift))
    data, speech = read_data_dir(data_dir), list_data_dir(data_dir)
    target_speech = list_data_dir(target_data) if target_data else speech
    targets = read_pairs(pairs, read_data_dir(target_data) if target_data else data)
    with blaming(pairs):
        copies = shard_of(plan_copies(data, targets, safe_name(prefix)), *shard)
    paths = {copy: output_path(out_dir.resolve() / "wav", copy.key) for copy in copies}
    refuse_overwrite(
        [data_dir, target_data or data_dir, *speech.paths, *target_speech.paths],
        [out_dir, *paths.values()],
    )

    model, utterances = converter.model(), {each.key: each for each in speech}
    voices = enrol_targets((copy.target for copy in copies), target_speech, model, threads)
    done: dict[Copy, tuple[Path, float]] = {}

    def convert(job: tuple[Copy, Mapping]) -> None:
        copy, mapping = job
        converter.convert(utterances[copy.original_key].stream(), mapping, paths[copy])
        done[copy] = paths[copy], audio_header(paths[copy]).seconds

    jobs = with_mappings(copies, speech, voices, method, model, threads)
    run_batch(convert, jobs, threads, skip_failed)
    if not done:
        raise IvcError(f"{data_dir}: no utterance could be converted; see the lines above")
    converted = converted_data_dir(data, done)
    write_data_dir(out_dir, converted)
    log(f"{out_dir}: {converted}")
