"""Finding the speech in a recording, and telling it from what is heard behind it."""

from dataclasses import dataclass

import numpy as np

from ivc_tools.arrays import Bools, Floats, Recording
from ivc_tools.dsp.memory import ALONE, Memory
from ivc_tools.dsp.pitch import voiced_runs
from ivc_tools.dsp.sampling import percentile, smooth, windows
from ivc_tools.dsp.spectra import SHIFT
from ivc_tools.dsp.spectrogram import Spectrogram
from ivc_tools.dsp.stft import HOP
from ivc_tools.models import detector

# Speech is a run of likely frames that has sure ones in or near it. Music is seldom sure.
_LIKELY, _SURE = 0.4, 0.999
# In the detector's frames, of 16 ms, on each side.
_NEAR = 25
_MARGIN = 4  # around speech; conversion fades in over the outer half
_STEADY = 90  # over which a background keeps its level
_HUM_BEFORE = 500  # of a stream, in which to look for hum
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


def find_speech(samples: Floats, rate: int, memory: Memory = ALONE) -> Speech:
    samples = np.asarray(samples, np.float32)
    spectrogram = Spectrogram(samples - samples.sum() / max(len(samples), 1), rate)
    power = detector.band_power(spectrogram.power, spectrogram.step)
    probability, share = detector.detect(power, memory)
    speaking = _decide(probability, memory.live)
    # A stream must remember these through its pauses too.
    low = memory.preceded("low", power[:, _HUM], HOP, _HUM_BEFORE)
    levels = memory.preceded("background", np.vecdot(power, (1 - share) ** 2), HOP, _STEADY)
    if not speaking.any() or len(samples) == 0 or np.ptp(samples) == 0:
        none = samples[:0]
        return Speech(none, none, none, rate, np.zeros(len(samples), bool), none, 0)

    fade = _fade(speaking, len(samples), rate)
    if memory.live:  # its block is too short to cut, and its pitch marks must keep their places
        inside = np.ones(len(samples), bool)
    else:
        inside, low = _whole_frames(fade * samples, rate), low[speaking]
    steady = percentile(low, _HUM_PERCENTILE)
    noise, gains = _background(power, share, speaking, levels + 1e-30, steady, memory)
    heard = samples[inside]
    background, mingled = parts = np.zeros((2, len(heard)), np.float32)
    for part, gain in zip(parts, gains, strict=False):
        part[:] = spectrogram.filtered(gain, detector.BANDS)[inside]
    return Speech(heard, heard - background, mingled, rate, inside, fade[inside], noise)


def isolate(recording: Recording) -> Recording:
    """The voice alone, with its timing."""
    speech = find_speech(*recording)
    return speech.in_place(speech.voice), speech.rate


def _decide(probability: Floats, live: bool) -> Bools:
    """A stream cannot wait to be sure."""
    if live:
        return probability > _LIKELY
    near, speaking = _widen(probability > _SURE, _NEAR), np.zeros(len(probability), bool)
    for first, last in voiced_runs(probability - _LIKELY):
        speaking[first:last] = near[first:last].any()
    return speaking


def _widen(marked: Bools, reach: int) -> Bools:
    return np.asarray(np.convolve(marked, np.ones(2 * reach + 1))[reach:-reach] > 0)


def _fade(speaking: Bools, length: int, rate: int) -> Floats:
    """For each sample."""
    gate = smooth(_widen(speaking, _MARGIN - 1).astype(np.float32), 1)
    fade = np.interp(np.arange(0, length, _FADE_STEP) / (HOP * rate), np.arange(len(gate)), gate)
    return fade.astype(np.float32).repeat(_FADE_STEP)[:length]


def _whole_frames(sound: Floats, rate: int) -> Bools:
    """Which samples to keep, so that any analysis of them falls where it would have."""
    starts = np.rint(np.arange(0, len(sound) - 0.5, SHIFT * rate)).astype(np.intp)
    return np.repeat(np.logical_or.reduceat(sound != 0, starts), np.diff(starts, append=len(sound)))


def _background(
    power: Floats, share: Floats, speaking: Bools, levels: Floats, steady: Floats, memory: Memory
) -> tuple[float, list[Floats]]:
    """`Speech.noise`, and gains that give the background and its mingled part, if they matter.

    `levels` are the background's, up to the last frame. `steady` is the power that each of the
    bands of hum seldom falls below.
    """
    around = windows(np.pad(levels, _STEADY, "symmetric"), len(levels))[::6, -len(power) :]
    levels = levels[-len(power) :]
    allowed = np.minimum(levels, _MOST_BACKGROUND * percentile(around, 50))
    hum = np.zeros_like(power)
    hum[:, _HUM] = np.minimum(_HUM_MARGIN * steady / (power[:, _HUM] + 1e-20), 1)

    frames = np.column_stack([np.vecdot(power, share**2) + 1e-30, allowed])[speaking]
    voice, behind = memory.pooled("voice and background", frames).T
    own, noise = voice.mean(), float(behind.sum() / voice.sum())
    if percentile(behind, 80) > _FAINT * own:
        rest = (1 - share) * np.sqrt(allowed / levels)[:, None]
        return noise, [np.maximum(rest, hum), rest * (1 - (1 - share) ** 2) * (1 - hum)]
    return noise, [hum] if steady.max() > _FAINT_HUM * own else []
