"""The paper's vocoder (section 3.3): from MFCCs to all-pole filters, and through them to speech."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.dsp.envelope import log_envelope
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.dsp.ltas import unwarp
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.mfcc import frame_times
from ivc_tools.dsp.pitch import FRAME_SHIFT
from ivc_tools.dsp.psola import change_pitch
from ivc_tools.errors import IvcError

HERTZ_A_POLE = 400  # order 40 at 16 kHz
HERTZ_A_BIN = 20  # of the spectrum that the filter is fitted to
FILTER_SHIFT = 0.005  # seconds from one filter to the next
FILTERS_AT_ONCE = 200
DEEPEST_VALLEY = 1e-9  # below the spectrum's mean; keeps the normal equations well conditioned
LARGEST_LOG_GAIN = 20.0  # 174 dB: more is no change of voice, but features of another kind


def fit_all_pole(log_power: Floats, order: int, widths: Floats) -> tuple[Floats, Floats]:
    """Fit g / A(z) to spectra, [T, bins] from DC to Nyquist. Gives A, [T, 1 + order], and log g.

    Each spectrum is first averaged over its own width, [T], in cycles a sample.
    """
    peak = log_power.max(axis=1)
    autocorrelation = np.exp(log_power - peak[:, None]) @ _inverse_dft(log_power.shape[1], order)
    autocorrelation *= np.sinc(widths[:, None] * np.arange(order + 1))
    autocorrelation[:, 0] *= 1 + DEEPEST_VALLEY
    polynomials, errors = levinson_durbin(autocorrelation)
    return polynomials, (np.log(errors) + peak) / 2


@cache
def _inverse_dft(bins: int, order: int) -> Floats:
    return np.fft.irfft(np.eye(bins))[:, : order + 1].copy()


def levinson_durbin(autocorrelation: Floats) -> tuple[Floats, Floats]:
    """Solve each row's normal equations, for its A(z) and its prediction error."""
    r = np.ascontiguousarray(autocorrelation.T)  # [lags, T]
    a = np.zeros_like(r)
    a[0], error = 1, r[0].copy()
    for m in range(1, len(r)):
        reflection = -np.einsum("it,it->t", a[:m], r[m:0:-1]) / error
        a[1 : m + 1] += reflection * a[m - 1 :: -1]
        error *= 1 - reflection**2
    return a.T, error


def mfcc_ar(
    mfcc: Floats, front_end: FrontEnd, rate: int, warp: float = 0.0, f0: Floats | None = None
) -> tuple[Floats, Floats]:
    """Each frame's all-pole filter, for audio at `rate`, with its spectrum warped for VTLN.

    Mel filters resolve a high voice's lowest harmonics, and the gap below its first. A filter that
    kept those would put the old pitch back on a new excitation. So, given each frame's `f0`, the
    spectrum is held level below it, and averaged over the width of one harmonic.
    """
    f0 = np.zeros(len(mfcc)) if f0 is None else f0
    hertz = unwarp(np.linspace(0, rate / 2, rate // (2 * HERTZ_A_BIN) + 1), warp)
    log_power = log_envelope(mfcc, front_end, hertz)
    at_f0 = np.take_along_axis(log_power, np.searchsorted(hertz, f0)[:, None], axis=1)
    np.copyto(log_power, at_f0, where=hertz < f0[:, None])
    return fit_all_pole(log_power, rate // HERTZ_A_POLE, f0 / rate)


def resynthesise(
    samples: Floats,
    rate: int,
    mfcc: Floats,
    new_mfcc: Floats,
    front_end: FrontEnd,
    pitch: tuple[Floats, Floats] | None = None,
    warp: float = 0.0,
    memory: Memory = ALONE,
) -> Floats:
    """Give speech, whose own cepstra are `mfcc`, the envelope of `new_mfcc`.

    `pitch` is its F0 track and the one that it is to have.
    """
    if new_mfcc.shape != mfcc.shape and new_mfcc.size + mfcc.size:
        raise IvcError(
            f"is {' × '.join(map(str, new_mfcc.shape))}, but the audio's own MFCCs are "
            f"{' × '.join(map(str, mfcc.shape))}; use the same audio, and --mfcc-config if needed"
        )
    if not len(mfcc):
        return samples
    hop = round(FILTER_SHIFT * rate)
    centres = (np.arange(0, len(samples), hop) + hop / 2) / rate
    places = np.interp(centres, frame_times(len(mfcc), front_end), np.arange(len(mfcc)))
    track = pitch[0] if pitch else np.zeros(1)
    f0 = np.interp(centres / FRAME_SHIFT, np.arange(len(track)), track)

    def filters(cepstra: Floats, alpha: float) -> Callable[[slice], tuple[Floats, Floats]]:
        return lambda some: mfcc_ar(
            _rows_at(cepstra, places[some]), front_end, rate, alpha, f0[some]
        )

    residual, log_gains = _filter(samples, hop, filters(mfcc, 0.0))
    if pitch:
        residual = change_pitch(residual, rate, *pitch, guide=samples, memory=memory)
    return _filter(residual, hop, filters(new_mfcc, warp), log_gains)[0]


def _rows_at(rows: Floats, places: Floats) -> Floats:
    below = places.astype(int)
    above, share = np.minimum(below + 1, len(rows) - 1), (places - below)[:, None]
    return np.asarray((1 - share) * rows[below] + share * rows[above])


def _filter(
    signal: Floats,
    hop: int,
    filters: Callable[[slice], tuple[Floats, Floats]],
    old_log_gains: Floats | None = None,
) -> tuple[Floats, Floats]:
    """Apply a new A(z) every `hop` samples; or, given the old filters' gains, (g / g_old) / A(z).

    A time-varying A(z) is a banded triangular matrix, with one polynomial a row. So inverse
    filtering is a BLAS product, synthesis is a BLAS solve, and the one undoes the other exactly.
    """
    from scipy.linalg.blas import dtbmv, dtbsv  # slow to import

    output = np.empty(len(signal), np.float32)
    log_gains = np.empty(-(-len(signal) // hop))
    speech: Floats = np.zeros(hop)  # the end of the block before; a hop is longer than any filter
    for first in range(0, len(log_gains), FILTERS_AT_ONCE):
        some = slice(first, first + FILTERS_AT_ONCE)
        span = slice(first * hop, some.stop * hop)
        polynomials, log_gains[some] = filters(some)
        order = polynomials.shape[1] - 1
        block = np.concatenate([speech[-hop:], signal[span]])
        # Rows of zeros, with the unit diagonal, let the block's past through unchanged.
        band = np.repeat(np.pad(polynomials[:, ::-1], ((1, 0), (0, 0))), hop, axis=0)[: len(block)]
        if old_log_gains is None:
            speech = block
            output[span] = dtbmv(order, band.T, block, trans=1, diag=1)[hop:]
        else:
            change = log_gains[some] - old_log_gains[some]
            if change.max() > LARGEST_LOG_GAIN:
                raise IvcError("the features are far from this audio's; use its own MFCCs")
            block[hop:] *= np.repeat(np.exp(change), hop)[: len(block) - hop]
            speech = dtbsv(order, band.T, block, trans=1, diag=1)
            output[span] = speech[hop:]
    return output, log_gains
