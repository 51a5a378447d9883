from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import DESTINATION, INPUT, PATH, SPEAKER, chosen_channel
from ivc_tools.errors import IvcError
from ivc_tools.io import kinds
from ivc_tools.io.overwrite import Destination

if TYPE_CHECKING:
    from ivc_tools.io.datadir.utterances import Utterances
    from ivc_tools.io.models.folder import ModelFolder


@command(example="run-experiments --model exp --background corpus/ vcc2016/ exp/figures")
@_options.model
@click.option(
    "--background",
    type=SPEAKER,
    metavar="WAVS",
    help="The model's training speech, on which a PLDA is trained for each Q. "
    "Without it, the model's own PLDA is cut down to each Q.",
)
@click.option(
    "--background-ivectors",
    type=INPUT,
    metavar="TABLE",
    help="Its i-vectors, to spare extracting them again.",
)
@click.option(
    "--pairs",
    type=INPUT,
    metavar="FILE|all",
    help="Lines of SOURCE TARGET, whose waveforms are converted.",
    show_default="CORPUS/pairs, or else 12 at random",
)
@click.option(
    "--max-sentences", type=click.IntRange(3, 500), default=100, help="Use no more than these."
)
@_options.num_threads
@click.argument("corpus_dir", type=PATH, metavar="CORPUS")
@click.argument("out_dir", type=DESTINATION)
def main(
    corpus_dir: Path,
    out_dir: Destination,
    model_folder: ModelFolder,
    background: Utterances | None,
    background_ivectors: str | None,
    pairs: str | None,
    max_sentences: int,
    threads: int,
) -> None:
    """Redraw the paper's five figures, and test its claims.

    CORPUS has a folder for each speaker, at any depth, in which a sentence has the same name for
    everyone. With CORPUS/spk2gender, the women are also measured alone, as in the paper.
    """
    from ivc_tools.evaluation.experiments import subspaces
    from ivc_tools.evaluation.experiments.corpus import read_corpus
    from ivc_tools.evaluation.experiments.run import (
        FIGURES,
        TABLES,
        corpus_ivectors,
        run_experiments,
    )
    from ivc_tools.io.output import atomic_write
    from ivc_tools.progress import log

    if background_ivectors and not background:
        raise click.UsageError("--background-ivectors needs --background, for their speakers")
    folder = out_dir.path
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise IvcError(f"{folder}: cannot be written; choose a folder that you can write to")
    out_dir.files((f"{name}.png" for name in FIGURES), kinds.IMAGE)
    out_dir.files((f"{name}.tsv" for name in TABLES), kinds.TSV)
    corpus = read_corpus(corpus_dir, max_sentences, pairs, chosen_channel(or_mono=True))
    model = model_folder.load()
    log(f"{corpus_dir}: {len(corpus.files)} speakers share {len(corpus.sentences)} sentences")
    ivectors = corpus_ivectors(corpus, model, threads)
    if background:
        corpus.require_apart(background.paths)
        speakers = subspaces.background_ivectors(background, background_ivectors, model, threads)
        pldas = subspaces.retrained(speakers, background.name)
    else:
        pldas = subspaces.truncated(model.plda)
    results = run_experiments(corpus, ivectors, model, pldas, threads)
    for name, content in results.items():
        with atomic_write(folder / name) as file:
            file.write(content)
    log(f"{folder}: five figures, their tables and claims.tsv")
