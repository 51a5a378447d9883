"""PLDA models of each speaker dimension Q."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import blaming
from ivc_tools.evaluation.measures.profile import speech_of
from ivc_tools.io.datadir.utterances import Utterance, Utterances
from ivc_tools.io.tables.features import Vectors
from ivc_tools.models import plda_training
from ivc_tools.models.model import Model
from ivc_tools.models.plda import Plda
from ivc_tools.parallel import parallel_map
from ivc_tools.progress import progress

SPEAKER_DIMS = (1, 2, 5, 10, 25, 50, 100, 150, 200, 300, 400, 600, 800)


def retrained(background: Iterator[Floats], name: str) -> dict[int, Plda]:
    """From each background speaker's i-vectors. Q is bound by R and by the number of speakers."""
    speakers = [own for own in background if len(own)]
    with blaming(name):
        stats = plda_training.accumulate(speakers)
    largest = min(len(stats.mean), max(len(speakers) - 1, 2))
    return {dim: plda_training.train(stats, dim) for dim in _dims_up_to(largest)}


def truncated(plda: Plda) -> dict[int, Plda]:
    """With no background to train on: keep S's strongest directions, and leave the rest to Λ."""
    loadings = plda.loadings @ plda.spectrum[1][:, ::-1]

    def keep(dim: int) -> Plda:
        kept, rest = np.hsplit(loadings, [dim])
        return replace(plda, loadings=kept, residual=plda.residual + rest @ rest.T)

    return {dim: keep(dim) for dim in _dims_up_to(plda.speaker_dim)}


def _dims_up_to(largest: int) -> list[int]:
    return [*(dim for dim in SPEAKER_DIMS if dim < largest), largest]


def background_ivectors(
    speech: Utterances, table: str | None, model: Model, threads: int
) -> Iterator[Floats]:
    """Each speaker's i-vectors: from `table` if they were extracted before, or else from audio."""
    speakers = speech.by_speaker()
    if table:
        vectors = Vectors(table)
        vectors.require_fit(model.extractor.dim, "extractor", model.extractor.id, "the model")
        spk2utt = {speaker: [each.key for each in own] for speaker, own in speakers.items()}
        return (own for _, own in vectors.by_speaker(spk2utt))

    def extract(own: list[Utterance]) -> Floats:
        frames = (speech_of(each.load(), model) for each in own)
        return model.ivectors(each for each in frames if len(each))

    return progress(parallel_map(extract, speakers.values(), threads), "speakers", len(speakers))
