"""Telling speech from pauses by level alone."""

import numpy as np

from ivc_tools.arrays import Bools, Floats

THRESHOLD = 0.25  # how far up from the pauses' level to loud speech's a frame must be


def detect_speech(levels: Floats) -> Bools:
    """Which frames are speech, given any logarithmic level, such as c0, in any unit."""
    heard = levels[levels > levels.min(initial=np.inf)]  # digital silence sits on the floor
    if not len(heard):
        return np.zeros(len(levels), bool)
    quiet, loud = np.percentile(heard, [5, 95])
    speech: Bools = levels > quiet + THRESHOLD * (loud - quiet)
    return speech


def speech_frames(mfcc: Floats) -> Floats:
    return mfcc[detect_speech(mfcc[:, 0])]
