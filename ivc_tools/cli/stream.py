from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ivc_tools.cli import _options
from ivc_tools.cli._command import command
from ivc_tools.cli._files import INPUT, SPEAKER, TEXT
from ivc_tools.io.audio.track import MAX_RATE, MIN_RATE

if TYPE_CHECKING:
    from ivc_tools.conversion.controls import Controls
    from ivc_tools.io.datadir.utterances import Utterances
    from ivc_tools.io.models.folder import ModelFolder


@command(
    example="ivc stream --mapping pair.mapping --rate 16000 <mine.raw >as-her.raw\n"
    "ivc stream --target her.voice --pitch-range 1.3 --rate 16000 <mine.raw >as-her.raw"
)
@click.option("--mapping", type=INPUT, metavar="FILE", help="A saved mapping.")
@click.option(
    "--target",
    "targets",
    type=SPEAKER,
    metavar="AUDIO",
    multiple=True,
    help="Whom to sound like. The speaker is learnt as they talk.",
)
@_options.method()
@click.option(
    "--rate",
    type=click.IntRange(MIN_RATE, MAX_RATE),
    metavar="HZ",
    help="Of the input and the output. A microphone has its own by default.",
)
@click.option("--input-device", type=TEXT, metavar="DEVICE", help="A microphone to read.")
@click.option("--output-device", type=TEXT, metavar="DEVICE", help="A device to play on.")
@_options.boolean("--list-devices", help="Print the devices, and stop.")
@_options.controls(live=True)
@_options.model
def main(
    mapping: str | None,
    targets: list[Utterances],
    method: str,
    rate: int | None,
    input_device: str | None,
    output_device: str | None,
    list_devices: bool,
    controls: Controls,
    model_folder: ModelFolder,
) -> str | None:
    """Convert live, from a pipe or a microphone.

    It reads raw 16-bit little-endian mono from standard input, and writes the same to standard
    output, at most 80 ms behind. With either DEVICE it goes from a microphone to an output device
    instead, which needs the extra 'live'. A DEVICE is a number, a part of a name, or 'default'.
    Ctrl-C ends the stream.
    """
    from ivc_tools.conversion.converter import Converter
    from ivc_tools.conversion.live_enrollment import LiveEnrollment
    from ivc_tools.io.audio import devices, raw
    from ivc_tools.io.models.voices import load_mapping
    from ivc_tools.pipelines.enrollment import read_voice
    from ivc_tools.pipelines.streaming.running import run_stream
    from ivc_tools.pipelines.streaming.stream import Stream, learning_stream

    def open_stream(rate: int) -> Stream:
        if targets:
            target = read_voice(targets, model := model_folder.load(), [method])
            return learning_stream(LiveEnrollment(target, method, model, rate), controls)
        learnt = load_mapping(mapping) if mapping else None
        return Stream(Converter(learnt, controls, model_folder.load, mapping or ""), rate)

    if list_devices:
        click.echo(devices.list_devices())
        return None
    _options.require_a_conversion()
    if input_device or output_device:
        sound = devices.Devices(input_device, output_device, rate)
        stream = open_stream(sound.rate)
        with sound.opened():
            run_stream(stream, sound.read, sound.write)
        return f"dropouts: {sound.overflows} of the input, and {sound.underflows} of the output"
    if not rate:
        raise click.UsageError("give --rate, since raw audio does not say its own")
    raw.require_pipes()
    run_stream(open_stream(rate), raw.read_raw, raw.write_raw)
    return None
