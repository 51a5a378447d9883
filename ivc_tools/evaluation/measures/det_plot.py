"""The detection error trade-off, on normal-deviate axes."""

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from ivc_tools.evaluation.drawing import BLUE, GREY, ORANGE
from ivc_tools.evaluation.measures.detection import Detection

PERCENTS = np.array([0.01, 0.1, 0.5, 2, 5, 10, 20, 40, 60, 80])


def draw_det(figure: Figure, detection: Detection) -> None:
    figure.set_size_inches(4.6, 4.4)
    axes, ticks = figure.subplots(), ndtri(PERCENTS / 100)
    ends = ticks[0], ticks[-1]
    misses, false_alarms = (np.clip(ndtri(rates), *ends) for rates in detection.curve)
    eer, _ = detection.equal_error
    point = np.clip(ndtri([eer]), *ends)
    axes.plot(ends, ends, color=GREY, linewidth=0.8, linestyle=":")
    axes.plot(false_alarms, misses, color=BLUE)
    axes.plot(point, point, "o", color=ORANGE, clip_on=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, [f"{percent:g}" for percent in PERCENTS])
    axes.set(xlim=ends, ylim=ends, xlabel="False alarms, %", ylabel="Misses, %", aspect=1)
    axes.set_title(f"Equal error rate {eer:.2%}")
