"""Our pitch beside Praat's: each background reader's, and that of converted raised voices."""

from pathlib import Path

import numpy as np
import parselmouth
import soundfile

from ivc_tools import api
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.speech import isolate

UTTERANCES = 6  # of each reader


def read(folder: Path, count: int | None = None) -> list:
    return [soundfile.read(path, dtype="float32") for path in sorted(folder.iterdir())[:count]]


def praat(samples: np.ndarray, rate: int, ceiling: float) -> np.ndarray:
    """Semitones above 1 Hz, and NaN where there is no pitch."""
    pitch = parselmouth.Sound(samples.astype(float), rate).to_pitch(0.01, 60, ceiling)
    f0 = pitch.selected_array["frequency"]
    return 12 * np.log2(np.where(f0 > 0, f0, np.nan))


def raised_voices(acted: Path) -> None:
    actors, errors = sorted((acted / "calm").iterdir()), []
    voices = [api.enroll(read(actor)) for actor in actors]
    for number, actor in enumerate(actors):
        mapping = api.learn(voices[number], voices[number - 1])
        for samples, rate in read(acted / "raised" / actor.name):
            output = api.convert(samples, rate, mapping, keep_pitch=True, pitch_shift=-3)
            errors.append(praat(output, rate, 1000) - praat(samples, rate, 1000) + 3)
    errors = np.concatenate(errors)
    print(f"raised frames on plan: {np.mean(abs(errors[~np.isnan(errors)]) < 1):.1%}")


def compare(reader: Path) -> bool:
    """Whether the two means lie within a semitone. If not, say how far single frames agree."""
    recordings = read(reader, UTTERANCES)
    profile, tracks = analyse_pitch([*map(isolate, recordings)])
    theirs = [praat(*each, 600) for each in recordings]
    every = np.concatenate(theirs)
    mean = 2 ** (every[abs(every - np.nanmedian(every)) < 10].mean() / 12)  # no octave errors
    if abs(np.log(mean) - profile.mean) < np.log(2) / 12:
        return True
    gaps = []
    for f0, other in zip(tracks, theirs, strict=True):
        ours = f0[(len(f0) - 2 * len(other) + 1) // 2 :: 2][
            : len(other)
        ]  # Praat centres its frames
        gaps.append(12 * np.log2(np.where(ours > 0, ours, np.nan)) - other)
    gaps = np.concatenate(gaps)
    print(
        f"{reader.name}: {np.exp(profile.mean):.0f} Hz, and {mean:.0f} by Praat; "
        f"{np.mean(abs(gaps[~np.isnan(gaps)]) < 1):.0%} of frames agree"
    )
    return False


def readers(background: Path) -> None:
    agreed = [*map(compare, sorted(background.iterdir()))]
    print(f"readers within a semitone: {sum(agreed)} of {len(agreed)}")
