"""All five figures, each with its numbers, and the claims that they bear on."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.drawing import render
from ivc_tools.evaluation.experiments import figures
from ivc_tools.evaluation.experiments.claims import claims_table
from ivc_tools.evaluation.experiments.corpus import Corpus
from ivc_tools.evaluation.experiments.sweeps import Sweeps
from ivc_tools.evaluation.experiments.vocoder_fit import fit_strongest_frame
from ivc_tools.evaluation.experiments.waveforms import Waveforms
from ivc_tools.evaluation.measures.divergence import divergence_basis
from ivc_tools.evaluation.measures.profile import speech_of
from ivc_tools.evaluation.tsv import Row, format_tsv
from ivc_tools.models.model import Model
from ivc_tools.models.plda import Plda
from ivc_tools.parallel import parallel_map
from ivc_tools.progress import log

FIGURES = ("1-latents", "2-mfcc-ar", "3-speaker-dim", "4-training-size", "5-waveforms")
TABLES = (*FIGURES, "5-waveforms-by-pair", "claims")


def run_experiments(
    corpus: Corpus, ivectors: Floats, model: Model, pldas: dict[int, Plda], threads: int
) -> dict[str, bytes]:
    """The files to write, by name. `pldas` has a model for each Q."""
    log(f"converting i-vectors, with Q up to {max(pldas)}")
    sweeps = Sweeps(corpus, ivectors, pldas, divergence_basis(model.extractor))
    by_dim, by_size = sweeps.against_speaker_dim(), sweeps.against_training_size()

    log(f"converting the waveforms of {len(corpus.pairs)} pairs")
    waveforms = Waveforms(corpus, ivectors, model)
    log(f"the verifier's EER on natural speech is {waveforms.eer:.2%}")
    by_system = waveforms.measure(threads)

    latents = dict(zip(corpus.files, _plane(pldas[min(2, max(pldas))], ivectors), strict=True))
    points = [
        (speaker, sentence, *point)
        for speaker, own in latents.items()
        for sentence, point in zip(corpus.sentences, own, strict=True)
    ]
    curves = fit_strongest_frame(corpus.read(corpus.files[corpus.pairs[0][0]][0]), model.front_end)
    levels = [(name, *point) for name, curve in curves.items() for point in np.transpose(curve)]

    drawings: dict[str, Callable[[Figure], None]] = {
        "1-latents": partial(figures.draw_latents, latents=latents, women=corpus.women),
        "2-mfcc-ar": partial(figures.draw_vocoder_fit, curves=curves),
        "3-speaker-dim": partial(figures.draw_against_speaker_dim, results=by_dim),
        "4-training-size": partial(figures.draw_against_training_size, results=by_size),
        "5-waveforms": partial(figures.draw_ltas, results=by_system),
    }
    tables: dict[str, Iterable[Row]] = {
        "1-latents": [("speaker", "sentence", "y1", "y2"), *points],
        "2-mfcc-ar": [("curve", "hertz", "decibels"), *levels],
        "3-speaker-dim": by_dim.summary(),
        "4-training-size": by_size.summary(),
        "5-waveforms": by_system.summary(),
        "5-waveforms-by-pair": by_system.by_pair(),
        "claims": claims_table(by_dim, by_size, by_system),
    }
    images = {f"{name}.png": render(draw) for name, draw in drawings.items()}
    return images | {
        f"{name}.tsv": format_tsv(rows).encode(errors="replace") for name, rows in tables.items()
    }


def _plane(plda: Plda, ivectors: Floats) -> Floats:
    """Each i-vector's own ŷ, turned so that speakers differ most along y₁, [..., 2]."""
    latents = plda.latents(ivectors, np.array(1)) @ plda.spectrum[1][:, ::-1]
    return np.asarray(latents @ np.eye(plda.speaker_dim, 2))


def corpus_ivectors(corpus: Corpus, model: Model, threads: int) -> Floats:
    """[speakers, sentences, R]."""

    def frames(path: Path) -> Floats:
        if not len(speech := speech_of(corpus.read(path), model)):
            raise IvcError(f"{path}: is silent; remove it, which leaves its sentence out")
        return speech

    paths = [path for own in corpus.files.values() for path in own]
    ivectors = model.ivectors(parallel_map(frames, paths, threads))
    return ivectors.astype(np.float64).reshape(len(corpus.files), len(corpus.sentences), -1)
