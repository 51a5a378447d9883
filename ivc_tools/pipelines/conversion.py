"""Conversion from file to file: of one recording, a folder of them, or a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ivc_tools.conversion.controls import Controls
from ivc_tools.conversion.enrollment import sample_speech
from ivc_tools.conversion.mapping import Converter, learn
from ivc_tools.conversion.voice import Voice, enroll
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import AudioStream, audio_opener
from ivc_tools.io.audio.encoding import write_converted
from ivc_tools.io.audio.finding import AudioFiles
from ivc_tools.io.audio.formats import check_audio_output, without_extensions
from ivc_tools.io.audio.track import Channel
from ivc_tools.io.datadir.utterances import Utterance, Utterances
from ivc_tools.io.kinds import CONVERTED_AUDIO
from ivc_tools.io.overwrite import Destination
from ivc_tools.models.model import Model
from ivc_tools.pipelines.batch import run_batch

SELF_ENROLLMENT_SECONDS = 120.0


@dataclass(frozen=True, eq=False)
class SelfEnrollingConverter:
    """For an unknown source: each recording enrolls its own speaker, and gets its own mapping."""

    target: Voice
    method: str
    controls: Controls
    model: Model

    def adapted_to(self, audio: AudioStream) -> Converter:
        speech = sample_speech([audio], SELF_ENROLLMENT_SECONDS)
        source = enroll(speech, self.model, [self.method], strict=False)
        mapping = learn(source, self.target, self.method, self.model)
        return Converter(mapping, self.controls, lambda: self.model)


AnyConverter = Converter | SelfEnrollingConverter


def convert_recording(
    converter: Converter, audio: AudioStream, output: Path, threads: int = 1
) -> None:
    blocks, rate = audio
    write_converted(output, converter.convert(blocks, rate, threads), rate)


def pair_files(inputs: AudioFiles, output: Destination, suffix: str) -> list[tuple[Path, Path]]:
    """Each input and its output. An output folder mirrors the input folder."""
    source, files, _ = inputs
    if output.path.exists() and source.is_dir() != output.path.is_dir():
        raise IvcError(f"{source} and {output.path}: must be both files or both folders")
    if not source.is_dir():
        outputs = [output.whole(CONVERTED_AUDIO)]
    elif output.path.resolve().is_relative_to(source.resolve()):
        raise IvcError(
            f"{output.path}: the output is, or lies in, the input folder; write elsewhere"
        )
    elif not files:
        raise IvcError(
            f"{source}: holds no audio files; for a data directory, use convert-data-dir"
        )
    else:
        stems = without_extensions([file.relative_to(source) for file in files])
        names = [f"{stem}.{suffix.removeprefix('.')}" for stem in stems]
        inputs_of: dict[str, Path] = {}
        for file, name in zip(files, names, strict=True):
            if (other := inputs_of.setdefault(name, file)) != file:
                raise IvcError(
                    f"{other} and {file}: their two outputs would be {output.path / name}; "
                    "rename one"
                )
        outputs = output.files(names, CONVERTED_AUDIO)
    check_audio_output(outputs[0])
    return list(zip(files, outputs, strict=True))


def convert_files(
    converter: AnyConverter, pairs: Sequence[tuple[Path, Path]], channel: Channel, threads: int
) -> None:
    """The threads share out the files, or the segments of a lone file."""

    def convert(pair: tuple[Path, Path]) -> None:
        stream = audio_opener(pair[0])
        own = (
            converter if isinstance(converter, Converter) else converter.adapted_to(stream(channel))
        )
        convert_recording(own, stream(channel), pair[1], threads if len(pairs) == 1 else 1)

    run_batch(convert, pairs, min(threads, len(pairs)))


def convert_table(
    converter: Converter, wavs: Utterances, folder: Destination, threads: int
) -> None:
    paths = folder.wav_files([each.key for each in wavs])

    def convert(utterance: Utterance) -> None:
        convert_recording(converter, utterance.stream(), paths[utterance.key])

    run_batch(convert, wavs, threads, wavs.permissive)
