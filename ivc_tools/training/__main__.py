"""Train the built-in networks and collect the built-in voices, into the package's own folder."""

from collections.abc import Callable
from functools import partial
from typing import TextIO

import click
import numpy as np
from threadpoolctl import threadpool_limits

from ivc_tools.arrays import Floats
from ivc_tools.dsp.spectra import to_analysis_rate
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.models.built_in import replace_built_in
from ivc_tools.progress import log_objective
from ivc_tools.training.content import train_content
from ivc_tools.training.damage import Backgrounds
from ivc_tools.training.decoder import train_decoder
from ivc_tools.training.detector import train_detector
from ivc_tools.training.encoder import train_encoder
from ivc_tools.training.readings import analyse_readings, trimmed
from ivc_tools.training.restorer import train_restorer
from ivc_tools.training.teacher import Teacher
from ivc_tools.training.tuning import tune
from ivc_tools.training.voices import collect_voices

STEPS = {  # each goes by those before it
    "detector": 12000,
    "restorer": 11000,
    "encoder": 16000,
    "content": 4200,
    "decoder": 2400,
    "tuning": 1000,
}
_SOUND = 51200  # samples of background


@click.command(help=__doc__)
@click.option(
    "--held-out", type=click.File(), multiple=True, help="Speakers to leave out, one on each line."
)
@click.option("--seed", type=int, default=0)
@click.argument("part", type=click.Choice(["converter", "anonymizer"]))
@click.argument("background", type=click.Path(exists=True))
def main(part: str, background: str, held_out: list[TextIO], seed: int) -> None:
    left_out = [name for file in held_out for name in file.read().split()]
    speakers = [
        [to_analysis_rate(*each.load()) for each in utterances]
        for name, utterances in list_utterances(background).by_speaker().items()
        if name not in left_out
    ]
    (_train_converter if part == "converter" else _train_anonymizer)(speakers, seed)


def _train_converter(speakers: list[list[Floats]], seed: int) -> None:
    utterances = [samples for speaker in speakers for samples in speaker]
    replace_built_in("detector", vars(train_detector(utterances, *_plan("detector", seed))))
    replace_built_in("restorer", vars(train_restorer(utterances, *_plan("restorer", seed))))
    replace_built_in("encoder", vars(train_encoder(speakers, *_plan("encoder", seed))))
    replace_built_in("voices", collect_voices(speakers))


def _train_anonymizer(speakers: list[list[Floats]], seed: int) -> None:
    rng, firsts = np.random.default_rng(seed), [trimmed(each[0]) for each in speakers]
    teacher, backgrounds = Teacher(firsts), Backgrounds(firsts, _SOUND, rng)
    readings = analyse_readings(speakers, teacher, backgrounds, rng)
    replace_built_in("content", vars(train_content(readings, backgrounds, *_plan("content", seed))))
    replace_built_in("decoder", vars(train_decoder(readings, *_plan("decoder", seed))))
    for name, network in tune(readings, teacher, *_plan("tuning", seed)).items():
        replace_built_in(name, vars(network))


def _plan(name: str, seed: int) -> tuple[int, int, Callable[[int, float], None]]:
    return STEPS[name], seed, partial(log_objective, f"the loss of '{name}'")


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
