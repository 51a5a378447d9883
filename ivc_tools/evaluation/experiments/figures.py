"""The paper's five figures. Bands and bars are 95% intervals over speaker pairs."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods import METHODS, find_method
from ivc_tools.dsp.mfcc import mel
from ivc_tools.evaluation.drawing import AMBER, BLUE, GREEN, GREY, INK, ORANGE, PINK, SKY
from ivc_tools.evaluation.experiments.results import EVERYONE, WOMEN, Results, estimate
from ivc_tools.evaluation.experiments.sweeps import TRAINING_DATA
from ivc_tools.evaluation.experiments.vocoder_fit import Curves

WIDTH = 8.6  # inches
MOST_NAMED_SPEAKERS = 30
MOST_DRAWN_PAIRS = 16
GROUPS = {EVERYONE: "All speakers", WOMEN: "Women"}
METHOD_COLOURS = GREEN, BLUE, AMBER, PINK, SKY, ORANGE


def draw_latents(figure: Figure, latents: dict[str, Floats], women: set[str]) -> None:
    groups = {EVERYONE: set(latents)} | ({WOMEN: women} if 1 < len(women) < len(latents) else {})
    figure.set_size_inches(WIDTH, 3.9)
    for axes, group in zip(figure.subplots(1, len(groups), squeeze=False)[0], groups, strict=True):
        for n, (name, points) in enumerate(latents.items()):
            if name in groups[group]:
                look: dict[str, Any] = {"color": f"C{n % 10}", "marker": "o^sDv"[n // 10 % 5]}
                axes.scatter(*points.T, 10, alpha=0.5, linewidths=0, **look)
                axes.scatter(
                    *points.mean(axis=0), 70, ec="white", zorder=3, label=name[:16], **look
                )
        axes.set(title=GROUPS[group], xlabel="y₁", ylabel="y₂")
        axes.locator_params(nbins=6)
    if len(latents) <= MOST_NAMED_SPEAKERS:
        _legend_below(figure, 10)


def draw_vocoder_fit(figure: Figure, curves: Curves) -> None:
    figure.set_size_inches(WIDTH, 3.4)
    warped, linear = figure.subplots(1, 2, sharey=True)
    for axes, scale in ((warped, mel), (linear, np.asarray)):
        points = {name: (scale(hertz), level) for name, (hertz, level) in curves.items()}
        axes.plot(*points["spectrum"], color=GREY, linewidth=0.7, label="DFT spectrum")
        axes.plot(*points["interpolated"], color=BLUE, linewidth=1.1, label="Interpolated")
        axes.margins(x=0)
    hertz, level = curves["mel_bands"]
    warped.plot(mel(hertz), level, "o", color=BLUE, label="Mel bands, from the MFCCs")
    linear.plot(*curves["all_pole"], color=ORANGE, label="All-pole fit (MFCC-AR)")
    warped.set(title="On the mel scale", xlabel="Mel", ylabel="Power, dB")
    warped.set_ylim(bottom=level.min() - 20)
    linear.set(title="Warped back", xlabel="Frequency, Hz")
    warped.legend()
    linear.legend()


def draw_against_speaker_dim(figure: Figure, results: Results) -> None:
    figure.set_size_inches(WIDTH, 3.5)
    dims, panels = (
        results.levels("speaker_dim"),
        figure.subplots(1, len(results.groups), squeeze=False, sharey=True)[0],
    )
    for axes, group in zip(panels, results.groups, strict=True):
        for error, label, colour, style in (
            ("unconverted", "No conversion", GREY, ":"),
            ("test", "Test error", BLUE, "o-"),
            ("training", "Training error", ORANGE, "--"),
        ):
            values = [results.of(group, dim, error) for dim in dims]
            _curve(axes, dims, values, style, color=colour, label=label)
        axes.set(title=_title(results, group), xlabel="Speaker dimension Q")
    panels[0].set_ylabel("D / C")
    _legend_below(figure)


def draw_against_training_size(figure: Figure, results: Results) -> None:
    dims, counts = results.levels("speaker_dim"), results.levels("utterances")
    figure.set_size_inches(WIDTH, 0.9 + 2.5 * len(dims))
    grid = figure.subplots(len(dims), len(results.groups), squeeze=False, sharex=True, sharey=True)
    for panels, dim in zip(grid, dims, strict=True):
        for axes, group in zip(panels, results.groups, strict=True):
            for data, colour in zip(TRAINING_DATA, (BLUE, ORANGE), strict=True):
                for error, style in (("test", "o-"), ("training", "--")):
                    values = [results.of(group, dim, data, count, error) for count in counts]
                    label = f"{data.capitalize()}, {error}"
                    _curve(axes, counts, values, style, color=colour, label=label)
            axes.set(title=f"{_title(results, group)}, Q = {dim}", xticks=counts)
            axes.set(xlabel="Training utterances a speaker", ylabel="D / C")
            axes.label_outer()
    _legend_below(figure)


def draw_ltas(figure: Figure, results: Results) -> None:
    figure.set_size_inches(WIDTH, 3.9)
    drawn = results.pairs[:MOST_DRAWN_PAIRS]
    widths = max(len(drawn), 4), 1.4 * len(results.groups)
    pairs, means = figure.subplots(1, 2, sharey=True, width_ratios=widths)
    systems = [("none", GREY), *reversed([*zip(METHODS, cycle(METHOD_COLOURS))])]
    bar = 0.8 / len(systems)
    for n, (system, colour) in enumerate(systems):
        label = find_method(system).label or system if n else "No conversion"
        offset, key = bar * (n + 0.5) - 0.4, (system, "ltas_divergence")
        places = np.arange(len(drawn)) + offset
        pairs.bar(places, results.values[key][: len(drawn)], bar, color=colour, label=label)
        for place, group in enumerate(results.groups):
            mean, low, high, _ = estimate(results.of(group, *key))
            means.bar(place + offset, mean, bar, color=colour)
            means.plot([place + offset] * 2, [low, high], color=INK, linewidth=0.9)
    names = [f"{source[:8]}\n↓\n{target[:8]}" for source, target in drawn]
    pairs.set_xticks(range(len(names)), names, size=8)
    pairs.set(ylabel="LTAS divergence from the target, nats", ylim=(0, None))
    pairs.set_title("Each pair" if drawn == results.pairs else f"The first {len(drawn)} pairs")
    sizes = [f"{group.capitalize()}\n({len(own)})" for group, own in results.groups.items()]
    means.set_xticks(range(len(sizes)), sizes)
    means.set_title("Mean")
    for axes in (pairs, means):
        axes.grid(False, axis="x")
    _legend_below(figure)


def _curve(axes: Axes, x: Sequence[int], values: list[Floats], style: str, **look: Any) -> None:
    means, lows, highs, _ = np.array([estimate(each) for each in values], float).T
    axes.plot(x, means, style, **look)
    axes.fill_between(x, lows, highs, color=look["color"], alpha=0.13, linewidth=0)


def _title(results: Results, group: str) -> str:
    count = len(results.groups[group])
    return f"{GROUPS[group]}, {count} pair{'s' * (count > 1)}"


def _legend_below(figure: Figure, columns: int = 4) -> None:
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(
        *entries, loc="outside lower center", ncols=columns, columnspacing=1.2, handletextpad=0.4
    )
