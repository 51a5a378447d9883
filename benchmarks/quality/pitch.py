"""Our pitch beside Praat's: each background reader's, and that of converted raised voices.

python benchmarks/quality/pitch.py SPEECH
"""

import sys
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


def readers(background: Path) -> None:
    gaps = []
    for reader in sorted(background.iterdir()):
        recordings = read(reader, UTTERANCES)
        ours = 12 * analyse_pitch([*map(isolate, recordings)])[0].mean / np.log(2)
        theirs = np.concatenate([praat(*each, 600) for each in recordings])
        median = np.nanmedian(theirs)
        theirs = theirs[abs(theirs - median) < 10].mean()  # without its octave errors
        gaps.append(abs(ours - theirs))
        if gaps[-1] > 1:
            print(
                f"{reader.name}: {2 ** (ours / 12):.0f} Hz, and {2 ** (theirs / 12):.0f} by Praat"
            )
    print(f"readers within a semitone: {np.sum(np.less(gaps, 1))} of {len(gaps)}")


if __name__ == "__main__":
    raised_voices(Path(sys.argv[1], "acted"))
    readers(Path(sys.argv[1], "background"))
