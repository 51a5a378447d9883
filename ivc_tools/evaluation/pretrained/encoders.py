"""Speaker encoders: from speech to an embedding."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from ivc_tools.arrays import Floats
from ivc_tools.dsp.spectra import RATE
from ivc_tools.evaluation.imports import import_with_stand_in
from ivc_tools.evaluation.pretrained.loading import (
    Pretrained,
    from_pretrained,
    hub_revision,
    load_network,
    torch_model,
)

RESEMBLYZER = "resemblyzer"


def encoder(name: str | None) -> Pretrained:
    """Resemblyzer, or any x-vector model of transformers."""
    if not name or name.lower() == RESEMBLYZER:
        return torch_model("Resemblyzer", version(RESEMBLYZER), _load_resemblyzer)
    return torch_model(name, hub_revision(name), partial(_load_xvector, name))


def _load_resemblyzer() -> Callable[[Floats], Floats]:
    package = import_with_stand_in(RESEMBLYZER)
    network = package.VoiceEncoder("cpu", verbose=False)
    # Its preprocessing sets the level, which silence has none of, and shortens the pauses.
    return lambda x: network.embed_utterance(package.preprocess_wav(x) if x.any() else x)


def _load_xvector(name: str) -> Callable[[Floats], Floats]:
    network = load_network("AutoModelForAudioXVector", name, "a speaker encoder")
    features = partial(from_pretrained("AutoFeatureExtractor", name), return_tensors="pt")
    return lambda x: network(**features(x, sampling_rate=RATE)).embeddings[0].numpy()
