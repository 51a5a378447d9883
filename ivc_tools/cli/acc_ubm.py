import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, output
from ivc_tools.io import kinds


@command(example="acc-ubm --vad scp:vad.scp ubm.mdl scp:feats.scp ubm.1.stats")
@_options.vad
@_options.num_threads
@click.argument("ubm", type=INPUT)
@click.argument("feats", type=INPUT)
@click.argument("stats", type=output(kinds.STATISTICS))
def main(ubm: str, feats: str, stats: str, vad: str | None, threads: int) -> None:
    """Accumulate one shard's statistics for update-ubm."""
    from ivc_tools.io.models.stored import load, save
    from ivc_tools.io.tables.features import Features
    from ivc_tools.models.ubm import Ubm
    from ivc_tools.models.ubm_training import accumulate

    model = load(ubm, Ubm)
    features = Features(feats, vad)
    features.require_fit(model, ubm)
    save(stats, accumulate(model, features.speech_frames(), threads))
