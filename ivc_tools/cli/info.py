import click

from ivc_tools.cli._command import command


@command(example="ivc info exp/model/extractor.mdl\nivc info scp:data/train/feats.scp")
@click.argument("file")
def main(file: str) -> None:
    """Describe a model, statistics, a voice, a mapping, a table, audio or a corpus.

    A Kaldi model is described as import-kaldi would read it. A table or an audio file is read to
    its end, so this also checks it.
    """
    from ivc_tools.io.description import describe

    facts = list(describe(file))
    width = max(len(name) for name, _ in facts)
    for name, value in facts:
        click.echo(f"{name:{width}}  {value}")
