"""A small residual network of dilated convolutions over time.

Block k adds  relu([h(t − d), h(t), h(t + d)] A + b) C  to the hidden frames h, where d is its
dilation. So each output frame sees as far, on each side, as the dilations add up to.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Floats

Past = Callable[[int, Floats], Floats]
"""Gives a block's hidden frames with some before them, from its number and those frames."""


def _no_past(block: int, hidden: Floats) -> Floats:
    return hidden


@dataclass(frozen=True, eq=False)
class Network:
    dilations: tuple[int, ...]
    entry: Floats  # [inputs, W]
    convolutions: Floats  # A, [K, 3 W, W]
    biases: Floats  # b, [K, W]
    projections: Floats  # C, [K, W, W]
    exit: Floats  # [W, outputs]
    offsets: Floats  # [outputs]

    def __call__(self, inputs: Floats, past: Past = _no_past) -> Floats:
        """[..., T, outputs], from [..., T, inputs]."""
        hidden = product(inputs, self.entry)
        for _ in self.run_blocks(hidden, past):
            pass
        return np.asarray(product(hidden, self.exit) + self.offsets)

    def run_blocks(self, hidden: Floats, past: Past = _no_past) -> Iterator[tuple[Floats, Floats]]:
        """Update `hidden` in place, and give what each block's A and C were applied to."""
        for k, dilation in enumerate(self.dilations):
            taps = _taps(past(k, hidden), dilation)[..., -hidden.shape[-2] :, :]
            active = product(taps, self.convolutions[k])
            active += self.biases[k]
            hidden += product(active.clip(0, np.inf, out=active), self.projections[k])
            yield taps, active


def product(frames: Floats, matrix: Floats) -> Floats:
    """`frames @ matrix`, as one call of BLAS however many axes the frames have."""
    return (frames.reshape(-1, len(matrix)) @ matrix).reshape(*frames.shape[:-1], matrix.shape[1])


def _taps(hidden: Floats, dilation: int) -> Floats:
    """Each frame between those before and after it, which are zero beyond the ends."""
    width = hidden.shape[-1]
    taps = np.empty((*hidden.shape[:-1], 3 * width), hidden.dtype)
    taps[..., :dilation, :width] = taps[..., -dilation:, -width:] = 0
    taps[..., dilation:, :width] = hidden[..., :-dilation, :]
    taps[..., width:-width] = hidden
    taps[..., :-dilation, -width:] = hidden[..., dilation:, :]
    return taps
