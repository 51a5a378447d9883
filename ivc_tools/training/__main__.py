"""Train the built-in networks and collect the built-in voices, into the package's own folder."""

from functools import partial
from typing import TextIO

import click
import numpy as np
from threadpoolctl import threadpool_limits

from ivc_tools.dsp.spectra import to_analysis_rate
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.models.built_in import replace_built_in
from ivc_tools.progress import log_objective
from ivc_tools.training.content import train_content
from ivc_tools.training.damage import Backgrounds, at_level
from ivc_tools.training.decoder import train_decoder
from ivc_tools.training.detector import train_detector
from ivc_tools.training.encoder import train_encoder
from ivc_tools.training.readings import analyse_readings
from ivc_tools.training.restorer import train_restorer
from ivc_tools.training.teacher import load_teacher
from ivc_tools.training.voices import collect_voices

STEPS = {  # each goes by those before it
    "detector": 12000,
    "restorer": 11000,
    "encoder": 16000,
    "content": 4200,
    "decoder": 2400,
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
    utterances = [samples for speaker in speakers for samples in speaker]
    if part == "converter":
        trainers = {
            "detector": partial(train_detector, utterances),
            "restorer": partial(train_restorer, utterances),
            "encoder": partial(train_encoder, speakers),
        }
    else:
        rng = np.random.default_rng(seed)
        backgrounds = Backgrounds([at_level(each[0], 0) for each in speakers], _SOUND, rng)
        readings = analyse_readings(speakers, load_teacher(), backgrounds, rng)
        trainers = {
            "content": partial(train_content, readings, backgrounds),
            "decoder": partial(train_decoder, readings),
        }
    for name, trainer in trainers.items():
        network = trainer(STEPS[name], seed, partial(log_objective, f"the {name}'s loss"))
        replace_built_in(name, vars(network))
    if part == "converter":
        replace_built_in("voices", collect_voices(speakers))


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
