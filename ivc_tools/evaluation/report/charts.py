"""Where each system's voice lies, between the input's and the target's."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from ivc_tools.dsp.ltas import ANALYSIS, mel_ltas
from ivc_tools.dsp.mfcc import mel, mel_corners
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.drawing import AMBER, BLUE, GREEN, GREY, ORANGE, PINK, SKY, render
from ivc_tools.evaluation.measures.distortion import is_silent
from ivc_tools.evaluation.measures.profile import profile
from ivc_tools.evaluation.report.media import data_url
from ivc_tools.evaluation.study import INPUT, REFERENCE, Study
from ivc_tools.models.model import Model

CHART_INCHES = 4.3, 3.0
TITLES = {INPUT: "Input", REFERENCE: "Target"}


def colours(study: Study) -> dict[str, str]:
    own = dict(zip(study.systems, cycle([ORANGE, GREEN, PINK, AMBER, SKY])))
    return {INPUT: GREY, **own, REFERENCE: BLUE}


class Charts:
    """Of a study with one pair."""

    def __init__(self, study: Study, model: Model) -> None:
        self._colours, self._plda, self._profiles = colours(study), model.plda, {}
        for role in self._colours:
            own = (
                study.speakers[study.pairs[0].target]
                if role == REFERENCE
                else [sentence.readings[role] for sentence in study.sentences]
            )
            recordings = [x for x in (each.load() for each in own) if not is_silent(x[0])]
            self._profiles[role] = profile(recordings, model)
            if not recordings:
                raise IvcError(f"{TITLES.get(role, role)}: is silent; give recordings of speech")

    def spectra(self) -> str:
        def draw(figure: Figure) -> None:
            axes, ticks = figure.subplots(), np.array([0.1, 0.5, 1, 2, 4, 7])
            for role, own in self._profiles.items():
                levels = 10 * np.log10(mel_ltas(own.spectrum))
                axes.plot(mel_corners(ANALYSIS)[1:-1], levels, color=self._colours[role])
            axes.set_xticks(mel(1000 * ticks), [f"{tick:g}" for tick in ticks])
            axes.set(xlabel="Frequency, kHz", ylabel="Share of the power, dB")

        return _chart(draw)

    def latents(self) -> str:
        """Each recording's ŷ, in the plane of both speakers' means and the widest other axis."""
        one = np.array(1)
        latents = {role: self._plda.latents(x.ivectors, one) for role, x in self._profiles.items()}
        origin = latents[INPUT].mean(axis=0)
        across = latents[REFERENCE].mean(axis=0) - origin
        across /= np.linalg.norm(across) or 1
        rest = np.concatenate([*latents.values()])
        rest -= rest.mean(axis=0)
        up = np.linalg.svd(rest - np.outer(rest @ across, across), full_matrices=False)[2][0]

        def draw(figure: Figure) -> None:
            axes = figure.subplots()
            for role, own in latents.items():
                x, y = (own - origin) @ across, (own - origin) @ up
                marker = {INPUT: "o", REFERENCE: "^"}.get(role, "D")
                axes.plot(x, y, marker, color=self._colours[role], markersize=6, alpha=0.75, mew=0)
            axes.set(xlabel="From the source towards the target", ylabel="Largest other direction")
            axes.margins(0.1)

        return _chart(draw)


def _chart(draw: Callable[[Figure], None]) -> str:
    def sized(figure: Figure) -> None:
        figure.set_size_inches(CHART_INCHES)
        draw(figure)

    return data_url("image/svg+xml", render(sized, "svg"))
