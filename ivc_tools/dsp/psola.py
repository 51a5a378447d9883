"""Pitch change by pitch-synchronous overlap-add, with marks placed between samples.

Only the stretch between the first and last mark of a voiced run is rebuilt. Everything else is
the input, sample for sample.
"""

import numpy as np

from ivc_tools.dsp.marks import place_marks
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.sampling import Doubles, Floats, read_at


def change_pitch(
    samples: Floats, rate: int, f0: Floats, new_f0: Floats, *, guide: Floats | None = None
) -> Floats:
    """Give `samples` the pitch `new_f0`, keeping their timing and spectral envelope.

    The marks are placed on `guide`, when `samples` is a residual of that speech.
    """
    output = np.array(samples, np.float32)
    voiced = np.flatnonzero((f0 > 0) & (new_f0 > 0))
    if len(voiced) == 0:
        return output
    instants, ratios = voiced * (FRAME_SHIFT * rate), new_f0[voiced] / f0[voiced].astype(float)
    for train in place_marks(samples if guide is None else guide, rate, f0):
        marks = train * rate
        cycles = _respace(np.interp((marks[:-1] + marks[1:]) / 2, instants, ratios))
        times = np.arange(max(int(marks[0]) + 1, 0), min(int(marks[-1]), len(samples)))
        output[times] = _overlap_add(samples, marks, cycles, times)
    return output


def _respace(ratios: Doubles) -> Doubles:
    """Where the new marks fall, counted in old cycles. The first and last marks stay."""
    phase = np.concatenate([[0], np.cumsum(ratios)])
    steps = np.linspace(0, phase[-1], max(round(phase[-1]), 1) + 1)
    return np.asarray(np.interp(steps, phase, np.arange(len(phase))))


def _overlap_add(samples: Floats, marks: Doubles, cycles: Doubles, times: np.ndarray) -> Floats:
    """The output at `times`: the tail of the grain before each plus the head of the one after."""
    new_marks = np.interp(cycles, np.arange(len(marks)), marks)
    periods, new_periods = np.diff(marks), np.diff(new_marks)
    before = np.clip(np.searchsorted(new_marks, times) - 1, 0, len(new_periods) - 1)
    source = np.rint(cycles).astype(np.intp)
    output = np.zeros(len(times), np.float32)
    for side in (0, 1):
        grain = source[before + side]
        offset = times - new_marks[before + side]
        period = periods[np.clip(grain - side, 0, len(periods) - 1)]
        reach = np.minimum(np.abs(offset) / np.minimum(period, new_periods[before]), 1)
        window = np.square(np.cos(np.pi / 2 * reach.astype(np.float32)))
        output += window * read_at(samples, marks[grain] + offset)
    return output
