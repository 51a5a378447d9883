import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, TABLE


@command(example="extract-ivectors --vad scp:vad.scp extractor.mdl scp:feats.scp ark:ivectors.ark")
@_options.vad
@_options.posteriors
@_options.num_threads
@click.argument("extractor", type=INPUT)
@click.argument("feats", type=INPUT)
@click.argument("ivectors", type=TABLE)
def main(
    extractor: str, feats: str, ivectors: str, vad: str | None, posteriors: str | None, threads: int
) -> None:
    """Extract one i-vector an utterance (steps 1c, 2a, 3a).

    They are neither whitened nor length-normalised. An utterance with no speech gets zeros.
    """
    from collections import deque
    from collections.abc import Iterator

    from ivc_tools.io.models.stored import load
    from ivc_tools.io.tables.features import Features
    from ivc_tools.io.tables.table import write_table
    from ivc_tools.models.extractor import Extractor, Speech
    from ivc_tools.models.ivectors import extract_ivectors

    model = load(extractor, Extractor)
    features = Features(feats, vad, posteriors)
    features.require_fit(model.ubm, extractor)
    keys: deque[str] = deque()

    def utterances() -> Iterator[Speech]:
        for key, speech in features.speech():
            keys.append(key)
            yield speech

    with write_table(ivectors, {"extractor": model.id}) as write:
        for ivector in extract_ivectors(model, utterances(), threads):
            write(keys.popleft(), ivector)
