import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command


@command(example="learn-mapping me.voice her.voice me-to-her.mapping")
@_options.method
@_options.model
@click.argument("source")
@click.argument("target")
@click.argument("mapping")
def main(source: str, target: str, mapping: str, method: str, model_dir: str | None) -> None:
    """Learn a pair's mapping, for apply-mapping or ivc convert --mapping.

    SOURCE and TARGET are each a voice file, an audio file, a folder or a data directory.
    """
    from ivc_tools.conversion.mapping import learn
    from ivc_tools.io.models.stored import save
    from ivc_tools.io.output import refuse_overwrite
    from ivc_tools.pipelines.conversion import Enrolment, load_model, refuse_audio_name

    refuse_audio_name(mapping)
    ours, theirs = Enrolment(source), Enrolment(target)
    refuse_overwrite(ours.files + theirs.files, [mapping])
    model = load_model(model_dir)
    save(mapping, learn(ours.voice(model), theirs.voice(model), method, model))
