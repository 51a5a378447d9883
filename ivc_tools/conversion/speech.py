"""Finding the speech in a recording, and telling it from what is heard behind it."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ivc_tools.arrays import Bools, Floats, Recording
from ivc_tools.dsp.pitch import voiced_runs
from ivc_tools.dsp.sampling import interpolation, smooth
from ivc_tools.dsp.spectra import SHIFT, to_analysis_rate
from ivc_tools.dsp.stft import HOP, hop_length, istft, stft
from ivc_tools.models import detector

# Speech is a run of likely frames that has sure ones in or near it. Music is seldom sure.
_LIKELY, _SURE = 0.4, 0.999
# In the detector's frames, of 16 ms, on each side.
_NEAR = 25
_MARGIN = 4  # around speech; conversion fades in over the outer half
_STEADY = 90  # over which a background keeps its level
# What the detector takes for background is partly the voice, in a shout above all. So no more than
# this much of the usual background's power is taken out, and none if that is faint.
_MOST_BACKGROUND = 4.0
_FAINT = 10 ** (-32 / 10)  # of the voice's power
# The detector leaves a trace of hum, which has a pitch. What a band never falls below is no voice.
_HUM_PERCENTILE, _HUM_MARGIN = 10, 2.5
_FAINT_HUM = 10 ** (-43 / 10)  # in one band
_HUM = (detector.BANDS > 45) & (detector.BANDS < 400)  # Hz
_FADE_STEP = 8  # samples


@dataclass(frozen=True, eq=False)
class Speech:
    """The stretches of a recording that hold speech, end to end."""

    heard: Floats  # as they were recorded
    voice: Floats  # less their background
    mingled: Floats  # the part of that background in which some of the voice is left
    rate: int
    inside: Bools  # which samples of the recording they are
    fade: Floats  # 1, but for a slope at each end of a stretch
    noise: float  # the background's power, as a share of the voice's

    @property
    def seconds(self) -> float:
        return len(self.voice) / self.rate

    def only(self, kept: Bools) -> "Speech":
        """Some of its samples."""
        inside = self.inside.copy()
        inside[self.inside] = kept
        heard, voice, mingled = (each[kept] for each in (self.heard, self.voice, self.mingled))
        return Speech(heard, voice, mingled, self.rate, inside, self.fade[kept], self.noise)

    def in_place(self, samples: Floats) -> Floats:
        """Samples that stand for the stretches, each where it was, with silence between."""
        whole = np.zeros(len(self.inside), np.float32)
        whole[self.inside] = self.fade * samples
        return whole


def find_speech(samples: Floats, rate: int) -> Speech:
    samples = np.asarray(samples, np.float32)
    if len(samples) == 0 or np.ptp(samples) == 0:
        none = samples[:0]
        return Speech(none, none, none, rate, np.zeros(len(samples), bool), none, 0)
    centred = samples - samples.mean()
    power = detector.band_power(
        stft(to_analysis_rate(centred / np.ptp(samples), rate), detector.HOP)
    )
    probability, share = detector.detect(power)
    speaking = _decide(probability)
    inside, fade = _stretches(speaking, samples, rate)
    noise, gains = _background(power, share, speaking) if speaking.any() else (0.0, [])
    heard = samples[inside]
    background, mingled = parts = np.zeros((2, len(heard)), np.float32)
    if gains:
        parts[: len(gains)] = [each[inside] for each in _filter(centred, rate, gains)]
    return Speech(heard, heard - background, mingled, rate, inside, fade[inside], noise)


def isolate(recording: Recording) -> Recording:
    """The voice alone, with its timing."""
    speech = find_speech(*recording)
    return speech.in_place(speech.voice), speech.rate


def _decide(probability: Floats) -> Bools:
    near, speaking = _widen(probability > _SURE, _NEAR), np.zeros(len(probability), bool)
    for first, last in voiced_runs(probability - _LIKELY):
        speaking[first:last] = near[first:last].any()
    return speaking


def _widen(marked: Bools, reach: int) -> Bools:
    return np.asarray(sliding_window_view(np.pad(marked, reach), 2 * reach + 1).any(axis=1))


def _stretches(speaking: Bools, samples: Floats, rate: int) -> tuple[Bools, Floats]:
    """Which samples to keep, and the fade of each."""
    gate = smooth(_widen(speaking, _MARGIN - 1).astype(np.float32), 1)
    instants = np.arange(len(gate)) * (HOP * rate)
    fade = np.interp(np.arange(0, len(samples), _FADE_STEP), instants, gate).astype(np.float32)
    fade = np.repeat(fade, _FADE_STEP)[: len(samples)]
    # Whole frames are left out, so that any analysis of the rest falls where it would have.
    starts = np.rint(np.arange(0, len(samples) - 0.5, SHIFT * rate)).astype(np.intp)
    kept = np.logical_or.reduceat((fade > 0) & (samples != 0), starts)
    return np.repeat(kept, np.diff(starts, append=len(samples))), fade


def _background(power: Floats, share: Floats, speaking: Bools) -> tuple[float, list[Floats]]:
    """`Speech.noise`, and gains that give the background and its mingled part, if they matter."""
    own = np.mean(np.sum(power * share**2, axis=1)[speaking])
    levels = np.sum(power * (1 - share) ** 2, axis=1) + 1e-20
    around = sliding_window_view(np.pad(levels, _STEADY, "symmetric"), 2 * _STEADY + 1)
    allowed = np.minimum(levels, _MOST_BACKGROUND * np.median(around[:, ::6], axis=1))
    rest = (1 - share) * np.sqrt(allowed / levels)[:, None]
    steady = np.percentile(power[speaking], _HUM_PERCENTILE, axis=0).astype(np.float32) * _HUM
    hum = np.minimum(_HUM_MARGIN * steady / (power + 1e-30), 1)

    noise = float(allowed[speaking].mean() / own)
    if np.percentile(allowed[speaking], 80) > _FAINT * own:
        return noise, [np.maximum(rest, hum), rest * (1 - (1 - share) ** 2) * (1 - hum)]
    return noise, [hum] if steady.max() > _FAINT_HUM * own else []


def _filter(samples: Floats, rate: int, gains: list[Floats]) -> list[Floats]:
    """By each set of gains, which are on the detector's frames and bands."""
    spectra = stft(samples, hop := hop_length(rate))
    rows = np.rint(np.arange(len(spectra)) * hop / (HOP * rate)).astype(np.intp)
    to_bins = interpolation(detector.BANDS, np.linspace(0, rate / 2, hop + 1))
    return [istft(spectra * (x.take(rows, 0, mode="clip") @ to_bins), len(samples)) for x in gains]
