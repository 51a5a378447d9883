import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.errors import IvcError
from ivc_tools.io import kinds


@command(example="score-trials plda.mdl data/train/spk2utt ark:ivectors.ark trials scores")
@_options.boolean("--normalize-length", True, help="Scale each whitened i-vector to one length.")
@click.option(
    "--extra-variance",
    default=0.5,
    help="Speaker variance to add in every direction, in units of the residual's. Kaldi adds 0.",
)
@click.argument("plda", type=INPUT)
@click.argument("enroll_spk2utt", type=INPUT)
@click.argument("ivectors", type=INPUT)
@click.argument("trials", type=INPUT)
@click.argument("scores", type=output(kinds.SCORES))
def main(
    plda: str,
    enroll_spk2utt: str,
    ivectors: str,
    trials: str,
    scores: str,
    normalize_length: bool,
    extra_variance: float,
) -> None:
    """Score speaker verification trials with a PLDA model.

    The scores are log likelihood ratios. A line of TRIALS is SPEAKER UTTERANCE, and perhaps a
    label. SCORES gets SPEAKER UTTERANCE SCORE in the same order. IVECTORS holds the plain i-vectors
    of the enrollment and the test utterances.
    """
    import numpy as np

    from ivc_tools.io.models.stored import load
    from ivc_tools.io.output import open_output
    from ivc_tools.io.tables.features import Vectors
    from ivc_tools.io.tables.trials import score_lines
    from ivc_tools.io.text import read_groups
    from ivc_tools.models.plda import Plda
    from ivc_tools.models.verification import Verifier

    if not 0 <= extra_variance <= 100:
        raise IvcError(f"--extra-variance is {extra_variance}; it must be from 0 to 100")
    model = load(plda, Plda)
    vectors = Vectors(ivectors)
    vectors.require_fit(model.dim, "extractor", model.extractor_id, plda)
    speakers = dict(vectors.by_speaker(read_groups(enroll_spk2utt)))
    if not speakers:
        raise IvcError(
            f"{enroll_spk2utt}: is empty; write a speaker and its utterances on each line"
        )
    for speaker, own in speakers.items():
        if not len(own):
            raise IvcError(f"{ivectors}: speaker '{speaker}' has only silence; give speech")
    tests = dict(vectors)
    verifier = Verifier(
        model, [*speakers.values()], np.array([*tests.values()]), normalize_length, extra_variance
    )
    with open_output(scores) as file:
        file.writelines(score_lines(trials, speakers, tests, verifier.score))
