import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command


@command(example="acc-ubm --vad scp:vad.1.scp 0.ubm scp:feats.1.scp 0.1.stats")
@_options.vad
@_options.num_threads
@click.argument("ubm")
@click.argument("feats")
@click.argument("stats")
def main(ubm: str, feats: str, stats: str, vad: str | None, threads: int) -> None:
    """Accumulate one shard's statistics for update-ubm."""
    from ivc_tools.io.models.stored import load, save
    from ivc_tools.io.output import refuse_overwrite
    from ivc_tools.io.tables.features import Features
    from ivc_tools.models.ubm import Ubm
    from ivc_tools.models.ubm_training import accumulate

    refuse_overwrite(filter(None, [ubm, feats, vad]), [stats])
    model = load(ubm, Ubm)
    features = Features(feats, vad)
    features.require_fit(model, ubm)
    save(stats, accumulate(model, features.speech_frames(), threads))
