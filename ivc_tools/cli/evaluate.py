from typing import Any

import click

from ivc_tools.cli import _options, _study
from ivc_tools.cli._command import command
from ivc_tools.cli._files import AUDIO_NAME, INPUT, chosen_channel, output
from ivc_tools.io import kinds


@command(example="ivc evaluate --input in/ --target her/ out/ > scores.tsv")
@_study.options
@_options.boolean(
    "--privacy",
    help="Score anonymization: how often three attackers mistake the speakers of --input, "
    "which has a folder for each or is a data directory.",
)
@_options.boolean("--baselines", help="Add rows for the input and the reference themselves.")
@click.option("--per-file", type=output(kinds.TSV), metavar="FILE", help="Write a row a file here.")
@click.option(
    "--answers",
    type=INPUT,
    metavar="FILE...",
    multiple=True,
    help="Sum up what listeners saved from ivc report --blind: files, or a folder of them.",
)
@click.argument("systems", type=AUDIO_NAME, nargs=-1, metavar="SYSTEM...")
def main(
    systems: list[str],
    privacy: bool,
    baselines: bool,
    per_file: str | None,
    answers: list[str],
    **given: Any,
) -> None:
    """Print a table of scores, with a row for each system.

    Each SYSTEM is a folder, a list or a data directory of converted audio, named as in --input.
    The table is TSV, with 95% intervals. target_sim, mos and cer need the models of the
    extra: pip install 'ivc-tools[evaluate]'.
    """
    from ivc_tools.evaluation.listening import read_answers, sum_up
    from ivc_tools.evaluation.scoring.table import PRIVACY_SCORERS, SCORERS, score_study
    from ivc_tools.evaluation.study import Places, name_systems, read_privacy_study, read_study
    from ivc_tools.evaluation.tsv import write_tsv
    from ivc_tools.progress import log

    places = _study.places(given)
    if answers:
        if any(places.values()) or per_file or privacy:
            raise click.UsageError("--answers takes no audio, and writes no --per-file")
        write_tsv("-", sum_up(read_answers([*answers, *systems])))
        return
    named, channel = name_systems(systems), chosen_channel(or_mono=True)
    if privacy:
        if not systems or [name for name, place in places.items() if place] != ["input"]:
            raise click.UsageError("--privacy takes --input and at least one SYSTEM, and no others")
        study, scorers = read_privacy_study(named, places["input"], channel), PRIVACY_SCORERS
    elif places["input"] and places["target"] and systems:
        study, scorers = read_study(Places(named, **places), channel), SCORERS
    else:
        raise click.UsageError("give --input, --target and at least one SYSTEM; or --answers")
    study = study.with_baselines() if baselines else study
    table = score_study(study, _study.settings(given, given["model_folder"].load()), scorers)
    if per_file:
        write_tsv(per_file, table.by_file())
    write_tsv("-", table.by_system(study.systems))
    for remark in table.remarks:
        log(remark)
