import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, TABLE


@command(example="copy-table scp:feats.scp ark,t:-")
@_options.boolean("--compress", help="Store matrices in about a byte a value, as Kaldi does.")
@click.argument("source", type=INPUT, metavar="IN")
@click.argument("target", type=TABLE, metavar="OUT")
def main(compress: bool, source: str, target: str) -> None:
    """Copy a table of matrices, vectors or posteriors.

    IN is an rspecifier and OUT a wspecifier, so this also turns binary into text, indexes an
    archive, or gathers what an scp points to.
    """
    from ivc_tools.io.tables.table import open_table, write_table
    from ivc_tools.progress import log, progress

    count = 0
    with (
        open_table(source, once=True) as table,
        write_table(target, table.origin, compress=compress) as write,
    ):
        for key, record in progress(table, "records"):
            write(key, record)
            count += 1
    log(f"copied {count} records")
