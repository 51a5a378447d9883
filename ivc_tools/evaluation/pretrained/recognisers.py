"""Speech recognisers: from speech to text."""

from collections.abc import Callable
from functools import partial

from ivc_tools.arrays import Floats
from ivc_tools.dsp.spectra import RATE
from ivc_tools.errors import IvcError
from ivc_tools.evaluation.pretrained.loading import (
    Pretrained,
    from_pretrained,
    hub_revision,
    load_network,
    torch_model,
)

# With no language model, wav2vec2 writes down the sounds that it hears. Whisper would mend them.
FOR_ENGLISH = "facebook/wav2vec2-base-960h"
FOR_OTHER_LANGUAGES = "openai/whisper-small"
ENGLISH = "en", "english"

_KIND = "a speech recogniser"


def recogniser(name: str | None, language: str) -> Pretrained:
    """Whisper, or any CTC model of transformers. `language` is a code or a name, as in `pt-BR`."""
    language = language.lower().replace("_", "-").partition("-")[0]
    name = name or (FOR_ENGLISH if language in ENGLISH else FOR_OTHER_LANGUAGES)
    return torch_model(name, f"{hub_revision(name)} {language}", partial(_load, name, language))


def _load(name: str, language: str) -> Callable[[Floats], str]:
    is_whisper = from_pretrained("AutoConfig", name).model_type == "whisper"
    return _load_whisper(name, language) if is_whisper else _load_ctc(name)


def _load_ctc(name: str) -> Callable[[Floats], str]:
    network = load_network("AutoModelForCTC", name, _KIND)
    features = partial(from_pretrained("AutoFeatureExtractor", name), return_tensors="pt")
    spell = from_pretrained("AutoTokenizer", name).decode
    return lambda x: spell(network(**features(x, sampling_rate=RATE)).logits[0].argmax(-1))


def _load_whisper(name: str, language: str) -> Callable[[Floats], str]:
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    network = load_network("AutoModelForSpeechSeq2Seq", name, _KIND)
    processor = from_pretrained("AutoProcessor", name)
    code, settings = TO_LANGUAGE_CODE.get(language, language), network.generation_config
    multilingual = getattr(settings, "is_multilingual", False)
    if f"<|{code}|>" not in (settings.lang_to_id if multilingual else ["<|en|>"]):
        raise IvcError(f"{name}: knows no language '{language}'; give a code such as de or zh")
    task = {"language": code, "task": "transcribe"} if multilingual else {}

    def transcribe(samples: Floats) -> str:
        if not samples.any():  # it would make something up
            return ""
        features = processor(samples, sampling_rate=RATE, return_tensors="pt")
        tokens = network.generate(**features, **task)[0]
        return str(processor.decode(tokens, skip_special_tokens=True))

    return transcribe
