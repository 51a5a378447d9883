"""A blind listening test. The page shuffles its trials anew for each listener."""

import base64
from collections.abc import Iterator

from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.evaluation.listening import COLUMNS, SCALES
from ivc_tools.evaluation.report.excerpts import opening
from ivc_tools.evaluation.report.media import fair_sound
from ivc_tools.evaluation.report.templating import fill
from ivc_tools.evaluation.study import INPUT, REFERENCE, Sentence, Study
from ivc_tools.evaluation.tsv import format_tsv
from ivc_tools.io.datadir.utterances import Utterance


def make_blind_test(study: Study, *, clips: int, title: str) -> str:
    """Natural speech of both speakers is rated too, and anchors the scales."""
    sounds: dict[str, int] = {}

    def number(utterance: Utterance) -> int:
        return sounds.setdefault(fair_sound(opening(utterance)[0]), len(sounds))

    samples = []
    for n, sentence in enumerate(evenly_spaced(study.sentences, clips)):
        target, *spare = _other_speech(sentence, n, study)
        readings = dict(zip([REFERENCE], spare, strict=False)) | sentence.readings
        comparison = number(target)
        samples += [
            {"sound": number(readings[role]), "target": comparison, "label": _label(role, sentence)}
            for role in (INPUT, *study.systems, REFERENCE)
            if role in readings
        ]
    test = {"sounds": list(sounds), "samples": samples, "header": format_tsv([COLUMNS])}
    return fill("blind.html", title=title, test=test, scales=SCALES)


def _other_speech(sentence: Sentence, start: int, study: Study) -> Iterator[Utterance]:
    """The target's recordings, from another for each sentence. Like words would flatter a voice."""
    own = study.speakers[sentence.pair.target]
    reference = sentence.readings.get(REFERENCE, sentence.readings[INPUT])
    others = [each for each in own if each.key not in (sentence.name, reference.key)] or own
    return (others[(start + n) % len(others)] for n in range(min(2, len(others))))


def _label(system: str, sentence: Sentence) -> str:
    """Its cells of the answers, in Base64, so that a look at the page's source tells nothing."""
    cells = format_tsv([(system, sentence.title)]).rstrip("\n")
    return base64.b64encode(cells.encode(errors="replace")).decode()
