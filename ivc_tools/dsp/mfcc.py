"""MFCCs, step for step as Kaldi computes them: x = D⁻ log(H X), in the paper's section 3.3.

X is a frame's power spectrum, H the mel filterbank, and D⁻ the DCT, truncated and liftered.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import scipy.fft
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from ivc_tools.arrays import Floats
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.errors import IvcError

FULL_SCALE = 32768  # Kaldi's samples are 16-bit integers
SPEECH_LEVEL = 0.1  # the RMS of loud speech after `normalize_level`
FLOOR = np.finfo(np.float32).eps  # Kaldi's floor under every logarithm
FRAMES_AT_ONCE = 256  # a block of spectra stays in the cache


def extract_mfcc(samples: Floats, rate: int, front_end: FrontEnd) -> Floats:
    """[T, F] cepstra."""
    filterbank, dct = mel_filterbank(front_end).T, liftered_dct(front_end).T.astype(np.float32)
    blocks = [np.empty((0, front_end.num_ceps), np.float32)]
    for frames in cut_frames(samples, rate, front_end):
        windowed = emphasise_and_window(frames, front_end)
        cepstra = np.log(np.maximum(power_spectra(windowed) @ filterbank, FLOOR)) @ dct
        if front_end.use_energy:
            heard = frames if front_end.raw_energy else windowed
            energy = np.einsum("tn,tn->t", heard, heard)
            cepstra[:, 0] = np.log(np.maximum(energy, max(FLOOR, front_end.energy_floor)))
        blocks.append(cepstra)
    mfcc = np.concatenate(blocks)
    if front_end.htk_compat:
        mfcc[:, 0] *= 1 if front_end.use_energy else np.sqrt(2)
        mfcc = np.roll(mfcc, -1, axis=1)
    if front_end.subtract_mean and len(mfcc):
        mfcc -= mfcc.mean(axis=0, dtype=np.float64)
    return mfcc


def cut_frames(samples: Floats, rate: int, front_end: FrontEnd) -> Iterator[Floats]:
    """Blocks of frames, [T, window_size], on the 16-bit scale."""
    size, hop = front_end.window_size, front_end.hop
    signal = np.asarray(samples, np.float32)
    if rate != front_end.rate:
        signal = soxr.resample(signal, rate, front_end.rate)
    if front_end.snip_edges:
        count = 1 + (len(signal) - size) // hop
    else:
        count = (len(signal) + hop // 2) // hop
    if count < 1:
        return
    level = speech_level(signal, size) if front_end.normalize_level else 0
    signal = signal * np.float32(FULL_SCALE * (SPEECH_LEVEL / level if level else 1))
    if front_end.dither:
        signal += front_end.dither * np.random.default_rng(0).standard_normal(len(signal), "f")
    if not front_end.snip_edges:
        signal = np.pad(signal, size, "symmetric")[size + hop // 2 - size // 2 :]
    frames = sliding_window_view(signal, size)[::hop][:count]
    for start in range(0, count, FRAMES_AT_ONCE):
        block = frames[start : start + FRAMES_AT_ONCE]
        yield block - block.mean(axis=1, keepdims=True) if front_end.remove_dc_offset else block


def frame_times(count: int, front_end: FrontEnd) -> Floats:
    """The centre of each frame, in seconds."""
    first = (front_end.window_size if front_end.snip_edges else front_end.hop) / 2
    return (first + front_end.hop * np.arange(count)) / front_end.rate


def speech_level(signal: Floats, size: int) -> float:
    """An RMS in which each stretch counts by its own power, so that pauses do not count."""
    size = min(size, len(signal))
    power = signal[: len(signal) // size * size].reshape(-1, size).var(axis=1).astype(np.float64)
    return float(np.sqrt(power @ power / power.sum())) if power.any() else 0.0


def emphasise_and_window(frames: Floats, front_end: FrontEnd) -> Floats:
    """[T, fft_size]. Kaldi pre-emphasises each frame alone, repeating its first sample."""
    padded = np.zeros((len(frames), front_end.fft_size), np.float32)
    body = padded[:, : front_end.window_size]
    np.multiply(frames[:, :-1], -front_end.preemphasis_coefficient, out=body[:, 1:])
    body[:, 0] = -front_end.preemphasis_coefficient * frames[:, 0]
    body += frames
    body *= window(front_end)
    return padded


def power_spectra(windowed: Floats) -> Floats:
    """X, [T, bins]."""
    power: Floats = np.abs(scipy.fft.rfft(windowed))
    return np.square(power, out=power)


@cache
def window(front_end: FrontEnd) -> Floats:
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
    return shapes[front_end.window_type].astype(np.float32)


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
    return np.maximum(0, 1 - np.abs(mels - corners[1:-1, None]) / (corners[1] - corners[0]))


@cache
def mel_filterbank(front_end: FrontEnd) -> Floats:
    """H, [M, bins]."""
    filterbank = triangles(mel(bin_frequencies(front_end)), front_end)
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
    dct: Floats = scipy.fft.dct(np.eye(front_end.num_mel_bins), norm="ortho", axis=0)[order]
    return dct * (1 + lifter / 2 * np.sin(np.pi * order / lifter))[:, None] if lifter else dct
