import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command


@command(example="acc-tmatrix --vad scp:vad.1.scp 0.ie scp:feats.1.scp 0.1.stats")
@_options.vad
@_options.posteriors
@_options.num_threads
@click.argument("extractor")
@click.argument("feats")
@click.argument("stats")
def main(
    extractor: str, feats: str, stats: str, vad: str | None, posteriors: str | None, threads: int
) -> None:
    """Accumulate one shard's statistics for update-tmatrix."""
    from ivc_tools.io.models.stored import load, save
    from ivc_tools.io.output import refuse_overwrite
    from ivc_tools.io.tables.features import Features
    from ivc_tools.models.extractor import Extractor
    from ivc_tools.models.extractor_training import accumulate

    refuse_overwrite(filter(None, [extractor, feats, vad, posteriors]), [stats])
    model = load(extractor, Extractor)
    features = Features(feats, vad, posteriors)
    features.require_fit(model.ubm, extractor)
    batches = model.baum_welch((speech for _, speech in features.speech()), threads)
    save(stats, accumulate(model, batches, threads))
