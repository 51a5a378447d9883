from pathlib import Path

import click
from click.core import ParameterSource

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.errors import IvcError


@command(
    example="ivc convert --target her/ mine.wav as-her.wav\n"
    "ivc convert --source me/ --target her.voice --save-mapping pair.mapping in/ out/\n"
    "ivc convert --mapping pair.mapping --amount 0.5 mine.wav halfway.flac"
)
@click.option(
    "--source",
    "sources",
    metavar="AUDIO",
    multiple=True,
    help="Who speaks in INPUT. Without it, each input is its own sample.",
)
@click.option("--target", "targets", metavar="AUDIO", multiple=True, help="Whom to sound like.")
@_options.method
@click.option("--mapping", metavar="FILE", help="A saved mapping, in place of the three above.")
@click.option("--save-mapping", metavar="FILE", help="Also keep what was learnt.")
@_options.controls
@click.option(
    "--format", "suffix", default="wav", metavar="EXT", help="Of an output folder's files."
)
@_options.model
@_options.num_threads
@click.argument("input_path", metavar="INPUT")
@click.argument("output_path", metavar="OUTPUT")
def main(
    input_path: str,
    output_path: str,
    sources: tuple[str, ...],
    targets: tuple[str, ...],
    method: str,
    mapping: str | None,
    save_mapping: str | None,
    amount: float,
    keep_pitch: bool,
    pitch_shift: float,
    suffix: str,
    model_dir: str | None,
    threads: int,
) -> None:
    """Make recordings sound like another speaker, in one step.

    AUDIO is a file or a folder, and may be repeated; or it is a voice file from ivc enroll. INPUT
    and OUTPUT are both files or both folders. The output keeps the input's rate and length.
    """
    from ivc_tools.conversion.controls import Controls
    from ivc_tools.conversion.mapping import learn
    from ivc_tools.io.audio.decoding import stream_audio
    from ivc_tools.io.audio.formats import check_audio_output
    from ivc_tools.io.models.stored import save
    from ivc_tools.io.output import refuse_overwrite
    from ivc_tools.pipelines.batch import run_batch
    from ivc_tools.pipelines.conversion import Converter, Enrolment, refuse_audio_name

    chosen = click.get_current_context().get_parameter_source("method") != ParameterSource.DEFAULT
    if mapping and (sources or targets or chosen):
        raise click.UsageError("--mapping stands in for --source, --target and --method")
    if not mapping and not targets:
        raise click.UsageError("give --target, or --mapping")
    if save_mapping:
        refuse_audio_name(save_mapping)
        if not sources:
            raise click.UsageError("--save-mapping needs --source")
    converter = Converter(model_dir, Controls(amount, keep_pitch, pitch_shift))
    jobs = pair_files(Path(input_path), Path(output_path), suffix)
    check_audio_output(jobs[0][1])
    ours, theirs = Enrolment(*sources), Enrolment(*targets)
    refuse_overwrite(
        [*(file for file, _ in jobs), *ours.files, *theirs.files, *filter(None, [mapping])],
        [*(file for _, file in jobs), *filter(None, [save_mapping])],
    )

    learnt = converter.load_mapping(mapping) if mapping else None
    target = theirs.voice(converter.model()) if targets else None
    if sources and target:
        learnt = learn(ours.voice(converter.model()), target, method, converter.model())
    if save_mapping:
        save(save_mapping, learnt)

    def convert(job: tuple[Path, Path]) -> None:
        audio, own = stream_audio(job[0]), learnt
        if own is None:
            assert target
            audio, own = converter.learn_from_itself(audio, target, method)
        converter.convert(audio, own, job[1], threads if len(jobs) == 1 else 1)

    run_batch(convert, jobs, min(threads, len(jobs)))


def pair_files(source: Path, output: Path, suffix: str) -> list[tuple[Path, Path]]:
    """Each input and its output. An output folder mirrors the input folder."""
    from ivc_tools.io.audio.finding import find_audio

    if not source.exists() and str(source) != "-":
        raise IvcError(f"{source}: not found; check the path")
    if output.exists() and source.is_dir() != output.is_dir():
        raise IvcError(f"{source} and {output}: must be both files or both folders")
    if not source.is_dir():
        return [(source, output)]
    if output.resolve().is_relative_to(source.resolve()):
        raise IvcError(f"{output}: the output is, or lies in, the input folder; write elsewhere")
    if not (files := find_audio(source)):
        raise IvcError(
            f"{source}: holds no audio files; for a data directory, use convert-data-dir"
        )
    ending = f".{suffix.removeprefix('.')}"
    return [(file, output / file.relative_to(source).with_suffix(ending)) for file in files]
