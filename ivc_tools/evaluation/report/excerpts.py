"""Reading only as much of a study as a page needs, however large it is."""

from dataclasses import replace

import numpy as np

from ivc_tools.arrays import Recording
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.evaluation.study import REFERENCE, Sentence, Study
from ivc_tools.io.datadir.utterances import Utterance

MOST_RECORDINGS = 50  # of each kind are read
CLIP_SECONDS = 12  # of each are played,
LONGEST_SECONDS = 30  # and these are measured,
_STRETCHES = 15  # in so many stretches, spread over the whole of it


def opening(utterance: Utterance) -> tuple[Recording, bool]:
    """What is played of a recording, and whether it goes on."""
    blocks, rate = utterance.stream()
    held, length = [], 0
    for block in blocks:
        held.append(block)
        if (length := length + len(block)) > CLIP_SECONDS * rate:
            break
    return (np.concatenate(held)[: CLIP_SECONDS * rate], rate), length > CLIP_SECONDS * rate


def abridge(study: Study) -> Study:
    sentences = [*map(_abridge_sentence, evenly_spaced(study.sentences, MOST_RECORDINGS))]
    speakers = {
        name: [_excerpt(each)[0] for each in evenly_spaced(own, MOST_RECORDINGS)]
        for name, own in study.speakers.items()
    }
    return replace(study, sentences=sentences, speakers=speakers)


def _abridge_sentence(sentence: Sentence) -> Sentence:
    excerpts = {role: _excerpt(each) for role, each in sentence.readings.items()}
    if any(shortened for _, shortened in excerpts.values()):
        excerpts.pop(REFERENCE, None)  # stretches of one reading are not those of the other
    return replace(sentence, readings={role: each for role, (each, _) in excerpts.items()})


def _excerpt(utterance: Utterance) -> tuple[Utterance, bool]:
    blocks, rate = utterance.stream()
    if (length := sum(map(len, blocks))) <= LONGEST_SECONDS * rate:
        return utterance, False
    kept, start = [], 0
    for block in utterance.stream()[0]:
        positions = np.arange(start, start := start + len(block))
        kept.append(block[positions % (length / _STRETCHES) < LONGEST_SECONDS * rate / _STRETCHES])
    return replace(utterance, opener=lambda _: (iter(kept), rate)), True
