import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command


@command(example="ivc enroll samples-of-her/ her.voice")
@_options.model
@click.argument("audio", nargs=-1, required=True)
@click.argument("voice")
def main(audio: tuple[str, ...], voice: str, model_dir: str | None) -> None:
    """Describe a speaker in a small voice file, for --source or --target.

    AUDIO is files, folders or data directories, all of one speaker.
    """
    from ivc_tools.io.models.stored import save
    from ivc_tools.io.output import refuse_overwrite
    from ivc_tools.pipelines.conversion import Enrolment, load_model, refuse_audio_name

    refuse_audio_name(voice)
    speaker = Enrolment(*audio)
    refuse_overwrite(speaker.files, [voice])
    save(voice, speaker.voice(load_model(model_dir)))
