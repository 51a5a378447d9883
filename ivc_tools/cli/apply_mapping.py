import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command


@command(example="apply-mapping me-to-her.mapping scp:wav.scp out/")
@_options.controls
@_options.model
@_options.num_threads
@click.argument("mapping")
@click.argument("wavs")
@click.argument("out_dir")
def main(
    mapping: str,
    wavs: str,
    out_dir: str,
    amount: float,
    keep_pitch: bool,
    pitch_shift: float,
    model_dir: str | None,
    threads: int,
) -> None:
    """Convert a table of recordings with a saved mapping, into OUT_DIR/KEY.wav."""
    from ivc_tools.conversion.controls import Controls
    from ivc_tools.io.datadir.utterances import Utterance, list_utterances
    from ivc_tools.io.output import output_path, refuse_overwrite
    from ivc_tools.pipelines.batch import run_batch
    from ivc_tools.pipelines.conversion import Converter

    converter = Converter(model_dir, Controls(amount, keep_pitch, pitch_shift))
    learnt = converter.load_mapping(mapping)
    utterances = list_utterances(wavs)
    refuse_overwrite(utterances.paths, [output_path(out_dir, each.key) for each in utterances])

    def convert(utterance: Utterance) -> None:
        converter.convert(utterance.stream(), learnt, output_path(out_dir, utterance.key))

    run_batch(convert, utterances, threads, utterances.permissive)
