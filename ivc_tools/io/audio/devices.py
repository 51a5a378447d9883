"""Microphones and output devices, through sounddevice and PortAudio.

Both are read and written by blocking calls. So no Python runs in PortAudio's own thread, where
waiting for the GIL would be heard.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.errors import IvcError

# In seconds.
_PERIOD = 0.008  # in which a device hands samples over
_BUFFER = 0.1  # of each device: room for a step of the stream, and for the time that it takes
_RESERVE = 0.03  # of silence that playing starts with, so that a slow step is not a dropout


class Devices:
    """An input and an output, each by its number or a part of its name, or else the default."""

    def __init__(self, microphone: str | None, output: str | None, rate: int | None) -> None:
        with _port_audio() as sounddevice:
            chosen = (_find(sounddevice, *x) for x in ((microphone, "input"), (output, "output")))
            self._input, self._output = chosen
        self.rate = rate or round(self._input["default_samplerate"])
        self.overflows = self.underflows = 0
        self._playing = False

    @contextmanager
    def opened(self) -> Iterator[None]:
        form = {"samplerate": self.rate, "channels": 1, "dtype": "float32", "latency": _BUFFER}
        form["blocksize"] = round(_PERIOD * self.rate)
        with (
            _port_audio(f"'{self._input['name']}' to '{self._output['name']}'") as sounddevice,
            closing(sounddevice.OutputStream(device=self._output["index"], **form)) as self._player,
            sounddevice.InputStream(device=self._input["index"], **form) as self._recorder,
        ):
            yield
            self._player.stop()  # which waits until all has been played

    def read(self, needed: Callable[[], int]) -> Iterator[Floats]:
        while True:
            samples, overflowed = self._recorder.read(needed())
            self.overflows += overflowed
            yield samples[:, 0]

    def write(self, samples: Floats) -> None:
        if len(samples) == 0:
            return
        reserve = np.zeros(0 if self._playing else round(_RESERVE * self.rate), np.float32)
        if not self._player.active:
            self._player.start()
        underflowed = self._player.write(np.append(reserve, samples)) and self._playing
        self.underflows += underflowed
        self._playing = not underflowed


def list_devices() -> str:
    """A line for each. > marks the default input, < the default output, and * both."""
    with _port_audio() as sounddevice:
        if not (devices := sounddevice.query_devices()):
            raise IvcError("PortAudio finds no sound device; is the sound server running?")
        return str(devices)


def _find(sounddevice: Any, name: str | None, kind: str) -> dict[str, Any]:
    query = None if name is None or name == "default" else int(name) if name.isdecimal() else name
    try:
        return dict(sounddevice.query_devices(query, kind))
    except (ValueError, OverflowError, sounddevice.PortAudioError):
        raise IvcError(
            f"--{kind}-device={name or 'default'}: is not one {kind} device; "
            "take a number from --list-devices"
        ) from None


@contextmanager
def _port_audio(culprit: str = "PortAudio") -> Iterator[Any]:
    try:
        import sounddevice
    except ImportError:
        raise IvcError(
            "devices need the extra 'live'; in the clone, run pip install '.[live]'"
        ) from None
    except OSError as error:
        raise IvcError(f"{error}; install it, as by apt install libportaudio2") from None
    try:
        yield sounddevice
    except sounddevice.PortAudioError as error:
        raise IvcError(f"{culprit}: {error.args[0]}; try another device or --rate") from None
