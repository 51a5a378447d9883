import click

from ivc_tools.cli._command import command


@command(example="estimate-pitch data/TF1 TF1.pitch")
@click.argument("wavs")
@click.argument("pitch")
def main(wavs: str, pitch: str) -> None:
    """Find one speaker's F0 range, and the mean and deviation of their log F0."""
    import math

    from ivc_tools.conversion.prosody import analyse_pitch
    from ivc_tools.conversion.sample import require_speech, take_sample
    from ivc_tools.errors import blaming
    from ivc_tools.io.datadir.utterances import list_utterances
    from ivc_tools.io.models.stored import save
    from ivc_tools.io.output import refuse_overwrite
    from ivc_tools.progress import log

    utterances = list_utterances(wavs)
    refuse_overwrite([wavs, *utterances.paths], [pitch])
    profile, _ = analyse_pitch(take_sample(each.stream() for each in utterances))
    with blaming(wavs):
        require_speech(profile)
    log(f"mean F0 {math.exp(profile.mean):.1f} Hz, log-F0 deviation {profile.deviation:.3f}")
    save(pitch, profile)
