"""Train the built-in networks and collect the built-in voices, into the package's own folder."""

from functools import partial
from typing import TextIO

import click
from threadpoolctl import threadpool_limits

from ivc_tools.dsp.spectra import to_analysis_rate
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.models.built_in import replace_built_in
from ivc_tools.progress import log_objective
from ivc_tools.training.detector import train_detector
from ivc_tools.training.encoder import train_encoder
from ivc_tools.training.restorer import train_restorer
from ivc_tools.training.voices import collect_voices

STEPS = {"detector": 12000, "restorer": 11000, "encoder": 16000}  # each goes by those before it


@click.command(help=__doc__)
@click.option("--held-out", type=click.File(), help="Speakers to leave out, one on each line.")
@click.option("--seed", type=int, default=0)
@click.argument("background", type=click.Path(exists=True))
def main(background: str, held_out: TextIO | None, seed: int) -> None:
    left_out = held_out.read().split() if held_out else []
    speakers = [
        [to_analysis_rate(*each.load()) for each in utterances]
        for name, utterances in list_utterances(background).by_speaker().items()
        if name not in left_out
    ]
    utterances = [samples for speaker in speakers for samples in speaker]
    trainers = {
        "detector": partial(train_detector, utterances),
        "restorer": partial(train_restorer, utterances),
        "encoder": partial(train_encoder, speakers),
    }
    for name, steps in STEPS.items():
        network = trainers[name](steps, seed, partial(log_objective, f"the {name}'s loss"))
        replace_built_in(name, vars(network))
    replace_built_in("voices", collect_voices(speakers))


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
