import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.io import kinds


@command(
    example="train-tmatrix --ivector-dim 200 --num-iters 6 ubm.mdl scp:feats.scp extractor.mdl"
)
@click.option("--ivector-dim", type=click.IntRange(1, 4096), default=200, help="R.")
@_options.num_iters(6)
@_options.vad
@_options.posteriors
@_options.seed
@_options.num_threads
@click.argument("ubm", type=INPUT)
@click.argument("feats", type=INPUT)
@click.argument("extractor", type=output(kinds.EXTRACTOR))
def main(
    ubm: str,
    feats: str,
    extractor: str,
    ivector_dim: int,
    num_iters: int,
    vad: str | None,
    posteriors: str | None,
    seed: int,
    threads: int,
) -> None:
    """Train the i-vector extractor, T (step 1b).

    It starts from a randomised SVD of the first 4,096 utterances, which is what --num-iters 0
    writes. For verification, two iterations are then enough. Between iterations it keeps 4·C·(F+1)
    bytes an utterance in $TMPDIR.
    """
    from functools import partial

    from ivc_tools.errors import blaming
    from ivc_tools.io.models.stored import load, save
    from ivc_tools.io.spool import Spool
    from ivc_tools.io.tables.features import Features
    from ivc_tools.models.extractor_start import add_principal_axes, initialise
    from ivc_tools.models.extractor_training import train
    from ivc_tools.models.ubm import Ubm
    from ivc_tools.progress import log_objective

    start = initialise(load(ubm, Ubm), ivector_dim, seed)
    features = Features(feats, vad, posteriors)
    features.require_fit(start.ubm, ubm)
    report = partial(log_objective, "log likelihood gain per frame")
    utterances = (speech for _, speech in features.speech())
    with blaming(feats), Spool(start.baum_welch(utterances, threads)) as batches:
        model = train(add_principal_axes(start, batches), batches, num_iters, threads, report)
    save(extractor, model)
