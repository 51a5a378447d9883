"""A change of tempo that keeps the pitch and the formants, by WSOLA.

Each frame of the output is cut from near its due place in the input, where it best carries on from
the frame before. So whole pitch cycles are repeated or dropped, and none is split.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.sampling import hann, stretch_of

_HOP = 0.015  # seconds; a frame is two hops long
_SEARCH = 0.009  # seconds to each side: together, a period of the lowest voice
_SEARCH_RATE = 8000  # Hz, at the least: a first search skips samples


def change_tempo(blocks: Iterable[Floats], rate: int, tempo: float) -> Iterator[Floats]:
    """`tempo` times as fast, to the nearest sample."""
    hop, reach = round(_HOP * rate), round(_SEARCH * rate)
    rise, skip = hann(np.arange(-hop, 0) / hop), max(rate // _SEARCH_RATE, 1)
    held, dropped = np.zeros(0, np.float32), 0  # the input, from that sample on
    done = centre = 0  # the output's length, and the input's sample at that instant

    def advance() -> Floats:
        nonlocal done, centre
        done += hop
        first = round(done * tempo) - reach
        follower = stretch_of(held, centre - dropped, centre - dropped + 2 * hop)
        around = stretch_of(held, first - dropped - hop, first - dropped + hop + 2 * reach)
        centre = first + (lag := _best_lag(follower, around, skip))
        return follower[:hop] + rise * (around[lag : lag + hop] - follower[:hop])

    for block in blocks:
        held, parts = np.concatenate([held, block]), [held[:0]]
        while max((done + hop) * tempo + reach, centre + hop) + hop < dropped + len(held):
            parts.append(advance())
        spent = max(min(centre, int(done * tempo) - reach - hop) - dropped, 0)
        held, dropped = held[spent:], dropped + spent
        yield np.concatenate(parts)
    total = dropped + len(held)
    while (left := max(round(total / tempo), min(total, 1)) - done) > 0:
        yield advance()[:left]


def _best_lag(frame: Floats, around: Floats, skip: int) -> int:
    """Where in `around` the frame fits best, by normalised correlation."""

    def search(frame: Floats, stretch: Floats) -> int:
        sums = np.append(0, np.square(stretch).cumsum(dtype=float))
        energies = sums[len(frame) :] - sums[: -len(frame)] + 1e-9 * sums[-1] + 1e-30
        return int((np.correlate(stretch, frame) / np.sqrt(energies)).argmax())

    rough = skip * search(frame[::skip].copy(), around[::skip].copy())
    first = max(rough - skip, 0)
    return first + search(frame, around[first : rough + skip + len(frame)])
