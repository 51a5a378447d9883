import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import AUDIO_NAME, chosen_channel


@command(example="ivc info her.voice\nivc info scp:feats.scp")
@click.argument("file", type=AUDIO_NAME)
def main(file: str) -> None:
    """Describe a model, voice, mapping, table or recording.

    FILE may also be statistics or a corpus. A Kaldi model is described as import-kaldi would read
    it. A table or an audio file is read to its end, so this also checks it.
    """
    from ivc_tools.io.description import as_lines, describe

    click.echo(as_lines(describe(file, chosen_channel())))
