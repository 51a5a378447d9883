"""The Viterbi search over a few states, with no loop over frames but for the way back."""

import numpy as np

from ivc_tools.arrays import Floats


def best_states(start: Floats, gain: Floats) -> list[int]:
    """`gain[j, i, t]` is the score of state j at frame t + 1, reached from state i."""
    total = _running_best(start, gain)
    back = (gain + total[:, :-1]).argmax(axis=1).tolist()
    path = [int(total[:, -1].argmax())]
    for frame in reversed(range(gain.shape[2])):
        path.append(back[path[-1]][frame])
    return path[::-1]


def _running_best(start: Floats, gain: Floats) -> Floats:
    """The best score of each state at each frame, [states, frames].

    Two steps make one, by a max-plus product. So every other frame's scores come from a search of
    half the length, and the frames between them follow all at once.
    """
    total = np.empty((len(start), gain.shape[2] + 1))
    total[:, 0] = start
    first, second = gain[..., ::2].copy(), gain[..., 1::2].copy()
    if pairs := second.shape[2]:
        total[:, ::2] = _running_best(start, (second[:, :, None] + first[..., :pairs]).max(axis=1))
    total[:, 1::2] = (first + total[:, :-1:2]).max(axis=1)
    return total
