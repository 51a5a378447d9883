import click

from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, TABLE


@command(example="detect-speech scp:feats.scp ark,scp:vad.ark,vad.scp")
@click.argument("feats", type=INPUT)
@click.argument("vad", type=TABLE)
def main(feats: str, vad: str) -> None:
    """Mark each frame as speech (1) or pause (0).

    It goes by c0 or log energy, against the utterance's own pauses and peaks. Give the result to
    other commands as --vad.
    """
    import numpy as np

    from ivc_tools.dsp.vad import detect_speech
    from ivc_tools.io.tables.features import Features
    from ivc_tools.io.tables.table import write_table

    features = Features(feats)
    level = -1 if features.front_end and features.front_end.htk_compat else 0
    with write_table(vad) as write:
        for key, frames in features:
            levels = frames[:, level] if len(frames) else np.empty(0)
            write(key, detect_speech(levels).astype(np.float32))
