"""Conversion from file to file: where the commands, the recipe and the API meet the library."""

from functools import cache
from itertools import tee
from pathlib import Path

from ivc_tools.arrays import Floats
from ivc_tools.conversion import mapping as mappings
from ivc_tools.conversion.controls import Controls
from ivc_tools.conversion.ivector import IvectorShift
from ivc_tools.conversion.mapping import Mapping
from ivc_tools.conversion.sample import take_sample
from ivc_tools.conversion.voice import Voice, enrol
from ivc_tools.dsp.ltas import long_term_spectrum
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.decoding import AudioStream
from ivc_tools.io.audio.encoding import write_converted
from ivc_tools.io.audio.formats import FORMATS
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.io.models.stored import is_stored, load
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.identity import require_same_model
from ivc_tools.models.model import Model
from ivc_tools.models.plda import Plda

DEFAULT_MODEL = Path(__file__).parents[1] / "data"
OWN_SAMPLE_SECONDS = 120.0  # of an input describe its speaker, when no source is given


def load_model(folder: str | Path | None = None) -> Model:
    """The model in a folder or in a recipe's experiment folder, or else the built-in one."""
    path = Path(folder or DEFAULT_MODEL)
    if (path / "model").is_dir():
        path /= "model"
    if not (path / "extractor.mdl").exists():
        raise IvcError(f"{folder or path}: holds no extractor.mdl; give a recipe's --exp folder")
    extractor, plda = load(path / "extractor.mdl", Extractor), load(path / "plda.mdl", Plda)
    with blaming(path):
        return Model(extractor, plda)


class Enrolment:
    """One voice file, or else a speaker's audio: files, folders or data directories."""

    def __init__(self, *sources: str) -> None:
        self._sources = sources
        self._listings = [list_utterances(source) for source in sources]  # once: one may be a pipe
        self.files = [path for listing in self._listings for path in listing.paths]

    def voice(self, model: Model) -> Voice:
        if stored := next(filter(is_stored, self._sources), None):
            if len(self._sources) > 1:
                raise IvcError(
                    f"{stored}: a voice file stands alone; enroll all the audio together"
                )
            voice = load(stored, Voice)
            require_same_model("model", {stored: voice.model_id, "this run": model.id})
            return voice
        sample = take_sample(each.stream() for listing in self._listings for each in listing)
        with blaming(", ".join(self._sources)):
            return enrol(sample, model)


def read_spectrum(wavs: str) -> Floats:
    """The long-term spectrum of a speaker's audio."""
    spectrum = long_term_spectrum(take_sample(each.stream() for each in list_utterances(wavs)))
    if not spectrum.any():
        raise IvcError(f"{wavs}: is silent; give recordings of speech")
    return spectrum


def refuse_audio_name(output: str) -> None:
    """Catch `ivc enroll *.wav`, which would put a voice in place of the last recording."""
    if Path(output).suffix.lower() in FORMATS:
        raise IvcError(
            f"{output}: the last argument is the output, which is not audio; add its name"
        )


class Converter:
    """A model and controls, for many recordings. The model is read only if it is needed."""

    def __init__(self, model_dir: str | None, controls: Controls) -> None:
        self.model = cache(lambda: load_model(model_dir))
        self.controls = controls

    def load_mapping(self, path: str) -> Mapping:
        mapping = load(path, Mapping)
        if isinstance(mapping.transform, IvectorShift):
            ids = {path: mapping.transform.model_id, "this run": self.model().id}
            require_same_model("model", ids)
        return mapping

    def learn_from_itself(
        self, audio: AudioStream, target: Voice, method: str
    ) -> tuple[AudioStream, Mapping]:
        """A mapping for which a recording is its own sample, and that recording, still unread."""
        (blocks, again), rate = tee(audio[0]), audio[1]
        sample = take_sample([(blocks, rate)], OWN_SAMPLE_SECONDS)
        source = enrol(sample, self.model(), strict=False)
        return (again, rate), mappings.learn(source, target, method, self.model())

    def convert(
        self, audio: AudioStream, mapping: Mapping, output: str | Path, threads: int = 1
    ) -> None:
        blocks, rate = audio
        converted = mappings.convert(blocks, rate, mapping, self.controls, self.model, threads)
        write_converted(output, converted, rate)
