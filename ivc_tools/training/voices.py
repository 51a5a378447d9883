"""Choosing the built-in voices, and summarising them as voice files do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ivc_tools.arrays import Floats
from ivc_tools.conversion.methods.refined.band import WIDEST
from ivc_tools.conversion.methods.refined.completion import VOICE_COLUMNS
from ivc_tools.conversion.methods.refined.frames import subsample
from ivc_tools.conversion.methods.refined.restoration import gather, restore_recording
from ivc_tools.conversion.methods.refined.speaker import to_clusters
from ivc_tools.conversion.prosody import analyse_pitch
from ivc_tools.conversion.speech import find_speech
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.dsp.spectra import RATE, STRIDE
from ivc_tools.training.damage import clean_enough, dry_enough

_VOICES = 40
_UTTERANCES = 5  # of each
_FRAMES = 1300


def collect_voices(speakers: Sequence[Sequence[Floats]]) -> dict[str, NDArray[Any]]:
    """Well-recorded speakers, evenly from the lowest to the highest, as one table of clusters."""
    voices = []
    for utterances in speakers:
        good = [x for x in utterances if clean_enough(x) and dry_enough(x)]
        speech = [find_speech(x, RATE) for x in sorted(good, key=len)[-_UTTERANCES:]]
        if len(speech) == _UTTERANCES:
            pitch, tracks = analyse_pitch([(each.voice, RATE) for each in speech])
            restored = [
                restore_recording(x, f0[::STRIDE]) for x, f0 in zip(speech, tracks, strict=True)
            ]
            frames = subsample(gather([part for part, _ in restored]).frames, _FRAMES)
            if len(frames) == _FRAMES and all(band == WIDEST for _, band in restored):
                voices.append((pitch.mean, to_clusters(frames, WIDEST)))
    chosen = [each for _, each in evenly_spaced(sorted(voices, key=lambda x: x[0]), _VOICES)]
    numbers = np.repeat(range(len(chosen)), [len(each.counts) for each in chosen])
    columns = {key: np.concatenate([vars(x)[key] for x in chosen]) for key in VOICE_COLUMNS}
    return {"speakers": numbers, **columns}
