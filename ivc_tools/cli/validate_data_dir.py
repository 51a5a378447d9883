from pathlib import Path

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import PATH


@command(example="validate-data-dir data/train\nvalidate-data-dir --no-text --no-feats data/train")
@_options.boolean("--no-text", None, help="Do not check text. If false, it must be there.")
@_options.boolean("--no-feats", True, help="If false, feats.scp must be there.")
@_options.boolean("--no-wav", True, help="If false, wav.scp must be there.")
@_options.boolean("--non-print", help="Allow characters in text that cannot be printed.")
@_options.boolean("--spk-sort", True, help="Keys must sort by speaker too. Only Kaldi needs this.")
@_options.boolean("--no-spk-sort", help="The same as --spk-sort=false.")
@click.argument("folder", type=PATH, metavar="DIR")
def main(
    no_text: bool | None,
    no_feats: bool,
    no_wav: bool,
    non_print: bool,
    spk_sort: bool,
    no_spk_sort: bool,
    folder: Path,
) -> None:
    """Check a Kaldi data directory.

    The first fault is named, with its line and its fix. These are the checks and the options of
    Kaldi's validate_data_dir.sh, with text, feats.scp and wav.scp optional. Every file that an scp
    names must also exist. No command in an scp is run.
    """
    from ivc_tools.io.datadir.validation import validate_data_dir
    from ivc_tools.progress import log

    optional = {"text": no_text, "feats.scp": no_feats, "wav.scp": no_wav}
    data = validate_data_dir(
        folder,
        spk_sort and not no_spk_sort,
        printable=not non_print,
        require=[name for name, allowed in optional.items() if allowed is False],
        skip=["text"] if no_text else [],
    )
    log(f"{folder} is valid: {data}")
