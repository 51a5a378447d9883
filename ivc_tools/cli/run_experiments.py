import os
from pathlib import Path

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.errors import IvcError


@command(example="ivc run-experiments --model exp --background librispeech/ vcc2016/ exp/figures")
@_options.model
@click.option(
    "--background",
    metavar="WAVS",
    help="The model's training speech, on which a PLDA is trained for each Q. "
    "Without it, the model's own PLDA is cut down to each Q.",
)
@click.option(
    "--background-ivectors", metavar="TABLE", help="Its i-vectors, to spare extracting them again."
)
@click.option(
    "--pairs",
    metavar="FILE|all",
    help="Lines of SOURCE TARGET, whose waveforms are converted.",
    show_default="CORPUS/pairs, or else 12 at random",
)
@click.option(
    "--max-sentences", type=click.IntRange(3, 500), default=100, help="Use no more than these."
)
@_options.num_threads
@click.argument("corpus_dir", metavar="CORPUS", type=Path)
@click.argument("out_dir", type=Path)
def main(
    corpus_dir: Path,
    out_dir: Path,
    model_dir: str | None,
    background: str | None,
    background_ivectors: str | None,
    pairs: str | None,
    max_sentences: int,
    threads: int,
) -> None:
    """Redraw the paper's five figures, with their numbers, and test its claims.

    CORPUS has a folder for each speaker, at any depth, in which a sentence has the same name for
    everyone. With CORPUS/spk2gender, the women are also measured alone, as in the paper.
    """
    from ivc_tools.evaluation.experiments import subspaces
    from ivc_tools.evaluation.experiments.corpus import read_corpus
    from ivc_tools.evaluation.experiments.run import corpus_ivectors, run_experiments
    from ivc_tools.io.datadir.utterances import list_utterances
    from ivc_tools.io.output import atomic_write
    from ivc_tools.pipelines.conversion import load_model
    from ivc_tools.progress import log

    if background_ivectors and not background:
        raise click.UsageError("--background-ivectors needs --background, for their speakers")
    nearest = next(path for path in (out_dir, *out_dir.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise IvcError(f"{out_dir}: cannot be written; choose a folder that you can write to")
    corpus, model = read_corpus(corpus_dir, max_sentences, pairs), load_model(model_dir)
    log(f"{corpus_dir}: {len(corpus.files)} speakers share {len(corpus.sentences)} sentences")
    ivectors = corpus_ivectors(corpus, model, threads)
    if background:
        speech = list_utterances(background)
        corpus.require_apart(speech.paths)
        speakers = subspaces.background_ivectors(speech, background_ivectors, model, threads)
        pldas = subspaces.retrained(speakers, background)
    else:
        pldas = subspaces.truncated(model.plda)
    for name, content in run_experiments(corpus, ivectors, model, pldas, threads).items():
        with atomic_write(out_dir / name) as file:
            file.write(content)
    log(f"{out_dir}: five figures, their tables and claims.tsv")
