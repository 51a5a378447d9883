"""MFCCs, step for step as Kaldi computes them: x = D⁻ log(H X), in the paper's section 3.3.

X is a frame's power spectrum, H the mel filterbank, and D⁻ the DCT, truncated and liftered.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import soxr

from ivc_tools.arrays import Floats
from ivc_tools.dsp.fourier import dct_basis, power_of, rfft
from ivc_tools.dsp.front_end import NO_WARP, FrontEnd, VtlnWarp
from ivc_tools.dsp.sampling import windows
from ivc_tools.errors import IvcError

FULL_SCALE = 32768  # Kaldi's samples are 16-bit integers
ACTIVE_RMS = 0.1  # the RMS of loud speech after `normalize_level`
FLOOR = np.finfo(np.float32).eps  # Kaldi's floor under every logarithm
FRAMES_AT_ONCE = 512  # a block of spectra stays in the cache
FILTERS_AT_ONCE = 16
WARPS_KEPT = 64
NOISE_LENGTH = 1 << 18  # samples, after which the dither repeats


def extract_mfcc(
    samples: Floats, rate: int, front_end: FrontEnd, warp: VtlnWarp = NO_WARP
) -> Floats:
    """[T, F] cepstra."""
    dct = liftered_dct(front_end).T.astype(np.float32)
    blocks = [np.empty((0, front_end.num_ceps), np.float32)]
    for frames in cut_frames(samples, rate, front_end):
        energies = mel_energies(frames.windowed, front_end, warp)
        cepstra = np.log(energies.clip(FLOOR)) @ dct
        if front_end.use_energy:
            heard = frames.raw - frames.means if front_end.raw_energy else frames.windowed
            energy = np.einsum("tn,tn->t", heard, heard)
            cepstra[:, 0] = np.log(energy.clip(max(FLOOR, front_end.energy_floor)))
        blocks.append(cepstra)
    mfcc = np.concatenate(blocks)
    if front_end.htk_compat:
        mfcc[:, 0] *= 1 if front_end.use_energy else np.sqrt(2)
        mfcc = np.roll(mfcc, -1, axis=1)
    if front_end.subtract_mean and len(mfcc):
        mfcc -= mfcc.mean(axis=0, dtype=np.float64)
    return mfcc


class WindowedFrames(NamedTuple):
    raw: Floats  # [T, window_size], on the 16-bit scale
    means: Floats  # [T, 1], or zeros if the DC offset is to stay
    windowed: Floats  # [T, fft_size]: less the mean, pre-emphasised, windowed and padded


def cut_frames(samples: Floats, rate: int, front_end: FrontEnd) -> Iterator[WindowedFrames]:
    """Blocks of frames. Each block's `windowed` takes the place of the one before."""
    size, hop, k = front_end.window_size, front_end.hop, front_end.preemphasis_coefficient
    signal = _condition(samples, rate, front_end)
    if front_end.snip_edges:
        count = 1 + (len(signal) - size) // hop
    elif count := (len(signal) + hop // 2) // hop:
        signal = _reflected(signal, size)[size + hop // 2 - size // 2 :]
    if count < 1:
        return
    # Kaldi pre-emphasises each frame alone. Doing the signal once differs only in a frame's first
    # sample, which Kaldi takes to follow itself.
    emphasised = np.zeros_like(signal)
    np.multiply(signal[:-1], -k, out=emphasised[1:])
    emphasised += signal
    raw, shaped = (windows(each, size, hop)[:count] for each in (signal, emphasised))
    means = np.einsum("tn->t", raw)[:, None] * (front_end.remove_dc_offset / size)
    buffer = np.zeros((min(count, FRAMES_AT_ONCE), front_end.fft_size), np.float32)
    for start in range(0, count, FRAMES_AT_ONCE):
        some = slice(start, start + FRAMES_AT_ONCE)
        windowed = buffer[: count - start]
        with np.errstate():
            np.setbufsize(256)  # NumPy would copy rows shorter than its buffer, at twice the cost
            np.subtract(shaped[some], (1 - k) * means[some], out=windowed[:, :size])
        windowed[:, 0] = (1 - k) * (raw[some, 0] - means[some, 0])
        windowed *= window(front_end)
        yield WindowedFrames(raw[some], means[some], windowed)


def _reflected(signal: Floats, reach: int) -> Floats:
    """Mirrored at both ends, as often as it takes. `np.pad` is five times as slow."""
    turns = np.arange(reach) % (2 * len(signal))
    inward = np.minimum(turns, 2 * len(signal) - 1 - turns)
    return np.concatenate([signal[inward[::-1]], signal, signal[-1 - inward]])


def _condition(samples: Floats, rate: int, front_end: FrontEnd) -> Floats:
    """The signal at the front end's rate and level, with its dither."""
    signal = np.asarray(samples, np.float32)
    if rate != front_end.rate:
        signal = soxr.resample(signal, rate, front_end.rate)
    level = active_rms(signal, front_end.window_size) if front_end.normalize_level else 0
    signal = signal * np.float32(FULL_SCALE * (ACTIVE_RMS / level if level else 1))
    if front_end.dither:
        for start in range(0, len(signal), NOISE_LENGTH):
            stretch = signal[start : start + NOISE_LENGTH]
            stretch += front_end.dither * _noise()[: len(stretch)]
    return signal


@cache
def _noise() -> Floats:
    """The same dither for every recording, so that the same audio gives the same features."""
    return np.random.default_rng(0).standard_normal(NOISE_LENGTH, np.float32)


def frame_times(count: int, front_end: FrontEnd) -> Floats:
    """The centre of each frame, in seconds."""
    first = (front_end.window_size if front_end.snip_edges else front_end.hop) / 2
    return (first + front_end.hop * np.arange(count)) / front_end.rate


def active_rms(signal: Floats, size: int) -> float:
    """An RMS in which each stretch counts by its own power, so that pauses do not count."""
    size = min(size, len(signal)) or 1
    power = signal[: len(signal) // size * size].reshape(-1, size).var(axis=1).astype(np.float64)
    return float(np.sqrt(power @ power / power.sum())) if power.any() else 0.0


def power_spectra(windowed: Floats) -> Floats:
    """X, [T, bins]."""
    return np.asarray(power_of(rfft(windowed)) * windowed.shape[1])


def mel_energies(windowed: Floats, front_end: FrontEnd, warp: VtlnWarp) -> Floats:
    """H X, [T, M]. H is mostly zeros, so each few filters get only the bins that they cover.

    They also add each bin's squared real and imaginary parts, which is faster than `abs`.
    """
    parts = rfft(windowed).view(np.float32)
    np.square(parts, out=parts)
    return np.hstack([parts[:, some] @ filters for some, filters in _filter_bands(front_end, warp)])


@lru_cache(WARPS_KEPT)
def _filter_bands(front_end: FrontEnd, warp: VtlnWarp) -> list[tuple[slice, Floats]]:
    bands = []
    for first in range(0, front_end.num_mel_bins, FILTERS_AT_ONCE):
        filters = mel_filterbank(front_end, warp)[first : first + FILTERS_AT_ONCE].T
        covered = np.flatnonzero(filters.any(axis=1))
        parts = slice(2 * covered[0], 2 * covered[-1] + 2)
        bands.append((parts, front_end.fft_size * filters.repeat(2, axis=0)[parts]))
    return bands


@cache
def window(front_end: FrontEnd) -> Floats:
    """[fft_size], with the padding."""
    phase = np.linspace(0, 2 * np.pi, front_end.window_size)
    hann, blackman = 0.5 - 0.5 * np.cos(phase), front_end.blackman_coeff
    shapes: dict[str, Floats] = {
        "povey": hann**0.85,
        "hamming": 0.54 - 0.46 * np.cos(phase),
        "hanning": hann,
        "sine": np.sin(phase / 2),
        "blackman": blackman - 0.5 * np.cos(phase) + (0.5 - blackman) * np.cos(2 * phase),
        "rectangular": np.ones_like(phase),
    }
    shape = shapes[front_end.window_type].astype(np.float32)
    return np.pad(shape, (0, front_end.fft_size - len(shape)))


def mel(hertz: Floats | float) -> Floats:
    return np.asarray(1127 * np.log1p(hertz / 700))


def mel_corners(front_end: FrontEnd) -> Floats:
    """The filters' centres in mel, between the filterbank's two edges."""
    low, high = mel(front_end.low_freq), mel(front_end.upper_edge)
    return np.linspace(low, high, front_end.num_mel_bins + 2)


def bin_frequencies(front_end: FrontEnd) -> Floats:
    return np.fft.rfftfreq(front_end.fft_size, 1 / front_end.rate)


def triangles(mels: Floats, front_end: FrontEnd) -> Floats:
    """[M, len(mels)]: each filter's height at these points."""
    corners = mel_corners(front_end)
    distances: Floats = np.abs(mels - corners[1:-1, None]) / (corners[1] - corners[0])
    return np.maximum(0, 1 - distances)


@lru_cache(WARPS_KEPT)
def mel_filterbank(front_end: FrontEnd, warp: VtlnWarp = NO_WARP) -> Floats:
    """H, [M, bins]."""
    mels = mel(bin_frequencies(front_end))
    if warp.factor != 1:  # a warped filter is a triangle between its warped corners
        corners = mel_corners(front_end)
        warped = mel(np.interp(700 * np.expm1(corners / 1127), *warp.knots(front_end)))
        mels = np.interp(mels, warped, corners)
    filterbank = triangles(mels, front_end)
    if not filterbank.any(axis=1).all():
        raise IvcError(
            f"{front_end.option('num_mel_bins')} leaves a filter with no FFT bin; "
            "use fewer, or a longer --frame-length"
        )
    return filterbank.astype(np.float32)


@cache
def liftered_dct(front_end: FrontEnd) -> Floats:
    """D⁻, [F, M]."""
    order, lifter = np.arange(front_end.num_ceps), front_end.cepstral_lifter
    dct = dct_basis(front_end.num_mel_bins).T[: front_end.num_ceps]
    return dct * (1 + lifter / 2 * np.sin(np.pi * order / lifter))[:, None] if lifter else dct
