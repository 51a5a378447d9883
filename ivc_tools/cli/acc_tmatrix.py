import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.io import kinds


@command(example="acc-tmatrix --vad scp:vad.scp extractor.mdl scp:feats.scp extractor.1.stats")
@_options.vad
@_options.posteriors
@_options.num_threads
@click.argument("extractor", type=INPUT)
@click.argument("feats", type=INPUT)
@click.argument("stats", type=output(kinds.STATISTICS))
def main(
    extractor: str, feats: str, stats: str, vad: str | None, posteriors: str | None, threads: int
) -> None:
    """Accumulate one shard's statistics for update-tmatrix."""
    from ivc_tools.io.models.stored import load, save
    from ivc_tools.io.tables.features import Features
    from ivc_tools.models.extractor import Extractor
    from ivc_tools.models.extractor_training import accumulate

    model = load(extractor, Extractor)
    features = Features(feats, vad, posteriors)
    features.require_fit(model.ubm, extractor)
    batches = model.baum_welch((speech for _, speech in features.speech()), threads)
    save(stats, accumulate(model, batches, threads))
