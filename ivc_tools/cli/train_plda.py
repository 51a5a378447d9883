import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.io import kinds


@command(example="train-plda --speaker-dim 100 data/train/utt2spk ark:ivectors.ark plda.mdl")
@click.option("--speaker-dim", type=_options.POSITIVE, default=100, help="Q, at most R.")
@_options.num_iters(None)
@click.argument("utt2spk", type=INPUT)
@click.argument("ivectors", type=INPUT)
@click.argument("plda", type=output(kinds.PLDA))
def main(utt2spk: str, ivectors: str, plda: str, speaker_dim: int, num_iters: int | None) -> None:
    """Train simplified PLDA (step 1d).

    The residual covariance is full. It uses the utterances that UTT2SPK lists, but for the zero
    i-vectors of silent ones.
    """
    from dataclasses import replace
    from functools import partial

    from ivc_tools.errors import blaming
    from ivc_tools.io.models.stored import save
    from ivc_tools.io.tables.features import Vectors
    from ivc_tools.io.text import read_map
    from ivc_tools.models.plda_training import accumulate, train
    from ivc_tools.progress import log_objective

    spk2utt: dict[str, list[str]] = {}
    for utterance, speaker in sorted(read_map(utt2spk).items()):
        spk2utt.setdefault(speaker, []).append(utterance)
    vectors = Vectors(ivectors)
    report = partial(log_objective, "log likelihood per i-vector")
    with blaming(ivectors):
        stats = accumulate(each for _, each in vectors.by_speaker(spk2utt) if len(each))
        model = train(stats, speaker_dim, num_iters, report)
    save(plda, replace(model, extractor_id=vectors.made_by("extractor")))
