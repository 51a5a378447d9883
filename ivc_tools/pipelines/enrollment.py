"""What is learnt of speakers, from their audio or their voice files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ivc_tools.arrays import Floats, Recording
from ivc_tools.conversion.enrollment import cut_speech, require_speech, sample_speech
from ivc_tools.conversion.mapping import Mapping, learn
from ivc_tools.conversion.prosody import PitchProfile, analyse_pitch
from ivc_tools.conversion.speech import isolate
from ivc_tools.conversion.voice import Voice, enroll
from ivc_tools.dsp.ltas import long_term_spectrum
from ivc_tools.dsp.sampling import evenly_spaced
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.audio.decoding import AudioStream
from ivc_tools.io.datadir.utterances import Utterance, Utterances
from ivc_tools.io.models.folder import load_model
from ivc_tools.io.models.stored import is_stored
from ivc_tools.io.models.voices import load_voice
from ivc_tools.models.model import Model
from ivc_tools.progress import log

MOST_UTTERANCES = 2000  # of a speaker's are opened for enrollment: more than it has room for


@dataclass(frozen=True)
class WholeSpeech:
    """Every segment of some audio, for a measure. It is decoded anew for each pass."""

    wavs: Utterances
    isolated: bool = False  # from its background, and with silence for its pauses

    def __iter__(self) -> Iterator[Recording]:
        segments = cut_speech(each.stream() for each in self.wavs)
        return map(isolate, segments) if self.isolated else segments


def read_speech(
    utterances: Sequence[Utterance], stream: Callable[[Utterance], AudioStream] = Utterance.stream
) -> list[Recording]:
    """As much of one speaker's audio as enrollment uses, drawn from the whole of it."""
    return sample_speech(map(stream, evenly_spaced(utterances, MOST_UTTERANCES)))


def read_voice(sources: Sequence[Utterances], model: Model, methods: Sequence[str]) -> Voice:
    """One voice file, or else the voice in some audio, with the parts that `methods` need."""
    names = [source.name for source in sources]
    if stored := next(filter(is_stored, names), None):
        if len(names) > 1:
            raise IvcError(f"{stored}: a voice file stands alone; enroll all the audio together")
        voice = load_voice(stored)
        voice.require_fit(model, methods, stored)
        return voice
    speech = read_speech([each for source in sources for each in source])
    return enroll_speaker(", ".join(names), speech, model, methods)


def read_any_voice(source: Utterances) -> Voice:
    """For a use that needs no model, so that a voice file of any will do."""
    if is_stored(source.name):
        return load_voice(source.name)
    return read_voice([source], load_model(), ["refined"])


def enroll_speaker(
    name: str, speech: Sequence[Recording], model: Model, methods: Sequence[str]
) -> Voice:
    with blaming(name):
        voice = enroll(speech, model, methods)
    if voice.other_seconds:
        log(
            f"{name}: seems to hold more than one speaker; took the main one's "
            f"{voice.speech_seconds:.0f} s of speech, and left out {voice.other_seconds:.0f} s"
        )
    return voice


def learn_mapping(
    sources: Sequence[Utterances], targets: Sequence[Utterances], method: str, model: Model
) -> Mapping:
    source, target = (read_voice(each, model, [method]) for each in (sources, targets))
    return learn(source, target, method, model)


def read_pitch(wavs: Utterances) -> PitchProfile:
    profile, _ = analyse_pitch(WholeSpeech(wavs, isolated=True))
    with blaming(wavs.name):
        require_speech(profile)
    return profile


def read_spectrum(wavs: Utterances) -> Floats:
    """The long-term spectrum of a speaker's audio."""
    spectrum = long_term_spectrum(WholeSpeech(wavs))
    if not spectrum.any():
        raise IvcError(f"{wavs.name}: is silent; give recordings of speech")
    return spectrum
