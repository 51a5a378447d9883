import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command


@command(
    example="mfcc-ar-synth --source-pitch SM1.pitch --target-pitch TF1.pitch \\\n"
    "  scp:wav.scp ark:converted.ark out/"
)
@click.option("--source-pitch", metavar="FILE", help="From estimate-pitch.")
@click.option("--target-pitch", metavar="FILE", help="The same. With neither, the pitch stays.")
@click.option("--warp", type=click.FloatRange(-0.5, 0.5), default=0.0, help="From estimate-warp.")
@_options.mfcc_config
@_options.num_threads
@click.argument("wavs")
@click.argument("feats")
@click.argument("out_dir")
def main(
    wavs: str,
    feats: str,
    out_dir: str,
    source_pitch: str | None,
    target_pitch: str | None,
    warp: float,
    mfcc_config: str | None,
    threads: int,
) -> None:
    """Give recordings the envelope of FEATS, and another pitch (section 3.3).

    Each is inverse filtered by the all-pole fit to its own MFCCs (equation 4). PSOLA moves the
    residual's pitch, and the fit to FEATS filters it again, into OUT_DIR/KEY.wav.
    """
    from ivc_tools.conversion.controls import Controls, plan_pitch
    from ivc_tools.conversion.prosody import PitchProfile
    from ivc_tools.dsp.front_end import FrontEnd
    from ivc_tools.dsp.mfcc import extract_mfcc
    from ivc_tools.dsp.mfcc_ar import resynthesise
    from ivc_tools.errors import blaming
    from ivc_tools.io.audio.encoding import write_converted
    from ivc_tools.io.datadir.utterances import Utterance, list_utterances
    from ivc_tools.io.models.stored import load
    from ivc_tools.io.output import output_path, refuse_overwrite
    from ivc_tools.io.tables.features import Features
    from ivc_tools.pipelines.batch import run_batch

    if bool(source_pitch) != bool(target_pitch):
        raise click.UsageError("give both --source-pitch and --target-pitch, or neither")
    profiles = [load(path, PitchProfile) for path in (source_pitch, target_pitch) if path]
    utterances, features = list_utterances(wavs), Features(feats, once=False)
    front_end = features.settle_front_end(mfcc_config) or FrontEnd()
    with blaming(feats):
        front_end.require_invertible()
    refuse_overwrite(utterances.paths, [output_path(out_dir, each.key) for each in utterances])

    def synthesise(utterance: Utterance) -> None:
        (samples, rate), new_mfcc = utterance.load(), features.table[utterance.key]
        mfcc = extract_mfcc(samples, rate, front_end)
        pitch = (
            plan_pitch(samples, rate, profiles[0], profiles[1], Controls()) if profiles else None
        )
        with blaming(f"{feats}: key '{utterance.key}'"):
            speech = resynthesise(samples, rate, mfcc, new_mfcc, front_end, pitch, warp)
        write_converted(output_path(out_dir, utterance.key), [speech], rate)

    run_batch(synthesise, utterances, threads, utterances.permissive)
