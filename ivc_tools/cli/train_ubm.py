import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.io import kinds


@command(example="train-ubm --num-gauss 256 --num-iters 8 --vad scp:vad.scp scp:feats.scp ubm.mdl")
@click.option("--num-gauss", type=click.IntRange(1, 16384), default=256, help="Gaussians, C.")
@_options.num_iters(8)
@click.option("--covariance", type=click.Choice(["diag", "full"]), default="diag", help="Its form.")
@_options.vad
@_options.mfcc_config
@_options.seed
@_options.num_threads
@click.argument("feats", type=INPUT)
@click.argument("ubm", type=output(kinds.UBM))
def main(
    feats: str,
    ubm: str,
    num_gauss: int,
    num_iters: int,
    covariance: str,
    vad: str | None,
    mfcc_config: str | None,
    seed: int,
    threads: int,
) -> None:
    """Train the universal background model (step 1a).

    It starts from a model fitted to a sample of the frames, which is what --num-iters 0 writes.
    """
    from dataclasses import replace
    from functools import partial

    from ivc_tools.errors import blaming
    from ivc_tools.io.models.stored import save
    from ivc_tools.io.tables.features import Features
    from ivc_tools.models.ubm_start import initialise
    from ivc_tools.models.ubm_training import train
    from ivc_tools.progress import log_objective

    features = Features(feats, vad, once=False)
    front_end = features.settle_front_end(mfcc_config)
    report = partial(log_objective, "log likelihood per frame")
    with blaming(feats):
        start = initialise(features.speech_frames(), num_gauss, covariance == "full", seed, threads)
        start = replace(start, front_end=front_end)
        model = train(start, features.speech_frames, num_iters, threads, report)
    save(ubm, model)
