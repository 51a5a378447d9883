"""Conversion from file to file: of one recording, a folder of them, or a table."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from ivc_tools.conversion.converter import Converter
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import AudioStream, audio_opener
from ivc_tools.io.audio.encoding import write_converted
from ivc_tools.io.audio.finding import AudioFiles
from ivc_tools.io.audio.formats import check_audio_output, without_extensions
from ivc_tools.io.audio.track import Channel
from ivc_tools.io.datadir.utterances import Utterance, Utterances
from ivc_tools.io.kinds import CONVERTED_AUDIO
from ivc_tools.io.overwrite import Destination
from ivc_tools.pipelines.batch import run_batch
from ivc_tools.pipelines.self_enrollment import SelfEnrollingConverter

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

    lone = len(pairs) == 1
    streams = [partial(audio_opener(path), channel) for path, _ in pairs]
    jobs: Iterable[tuple[int, Converter | IvcError]] = (
        [(number, converter) for number in range(len(pairs))]
        if isinstance(converter, Converter)
        else converter.adapted_to(streams, threads)
    )

    def convert(job: tuple[int, Converter | IvcError]) -> None:
        number, own = job
        if isinstance(own, IvcError):
            raise own
        convert_recording(own, streams[number](), pairs[number][1], threads if lone else 1)

    run_batch(convert, jobs, min(threads, len(pairs)))


def convert_table(
    converter: Converter, wavs: Utterances, folder: Destination, threads: int
) -> None:
    paths = folder.wav_files([each.key for each in wavs])

    def convert(utterance: Utterance) -> None:
        convert_recording(converter, utterance.stream(), paths[utterance.key])

    run_batch(convert, wavs, threads, wavs.permissive)
