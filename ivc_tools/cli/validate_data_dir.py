from pathlib import Path

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import PATH


@command(example="validate-data-dir data/train")
@_options.boolean("--spk-sort", True, help="Keys must sort by speaker too. Only Kaldi needs this.")
@click.argument("folder", type=PATH, metavar="DIR")
def main(spk_sort: bool, folder: Path) -> None:
    """Check a Kaldi data directory.

    The first fault is named, with its line and its fix. These are the checks of Kaldi's
    validate_data_dir.sh, with text and feats.scp optional. Every file that an scp names must also
    exist. No command in an scp is run.
    """
    from ivc_tools.io.datadir.validation import validate_data_dir
    from ivc_tools.progress import log

    log(f"{folder} is valid: {validate_data_dir(folder, spk_sort)}")
