import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import AUDIO_NAME, chosen_channel
from ivc_tools.errors import IvcError, blaming


@command(example="measure-distortion out/ her-same-sentences/")
@_options.num_threads
@click.argument("wavs", type=AUDIO_NAME)
@click.argument("target_wavs", type=AUDIO_NAME)
def main(wavs: str, target_wavs: str, threads: int) -> None:
    """Print mel-cepstral distortion and log-F0 error.

    Each sentence is aligned by DTW, and gets a row of TSV. TARGET_WAVS has the target reading the
    same sentences, under the same names. Each argument is a file, a folder, a data directory or a
    table of audio. The means go to the log.
    """
    from ivc_tools.arrays import Recording
    from ivc_tools.evaluation.measures.distortion import Distortion, Reading, analyse, compare
    from ivc_tools.evaluation.sentences import by_name, counterparts
    from ivc_tools.evaluation.tsv import format_tsv, mean_of_known
    from ivc_tools.pipelines.batch import run_batch
    from ivc_tools.progress import log

    channel = chosen_channel(or_mono=True)
    ours, readings = by_name(wavs, channel), by_name(target_wavs, channel)
    with blaming(target_wavs):
        if not (theirs := counterparts(ours, readings)):
            raise IvcError("has no recording named like the converted ones; rename them")
    found: dict[str, Distortion] = {}

    def read(where: str, name: str, recording: Recording, beside: Recording) -> Reading:
        with blaming(f"{where}: '{name}'"):
            return analyse(*recording, other_rate=beside[1])

    def measure(name: str) -> None:
        if name not in theirs:
            raise IvcError(f"{target_wavs}: has no '{name}'; add the target's reading of it")
        goal, own = theirs[name].load(), ours[name].load()
        found[name] = compare(read(target_wavs, name, goal, own), read(wavs, name, own, goal))

    run_batch(measure, ours, threads)
    rows = [(name, found[name].mcd_db, found[name].log_f0_rmse) for name in ours]
    click.echo(format_tsv([("name", "mcd_db", "log_f0_rmse"), *rows]), nl=False)
    mcd, pitch, _ = map(mean_of_known, zip(*found.values(), strict=True))
    voicing = "no voiced frames" if pitch is None else f"log-F0 RMSE {pitch:.3f}"
    log(f"mean of {len(found)}: MCD {mcd:.2f} dB, {voicing}")
