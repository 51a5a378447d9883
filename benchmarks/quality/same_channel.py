"""Give every recording one and the same long-term spectrum, so that no microphone stands out.

    python benchmarks/quality/same_channel.py REFERENCE IN OUT

Each audio file under IN is equalised, on its own, to the mean spectrum of the files under
REFERENCE, and written to the same place under OUT.
"""

import sys
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

SIZE = 512  # 31 Hz a bin at 16 kHz


def audio_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".wav", ".flac"))


def spectrum(samples: np.ndarray) -> np.ndarray:
    power = signal.welch(samples, nperseg=SIZE)[1]
    return power / power.sum() + 1e-12


def main(reference: Path, folder: Path, out: Path) -> None:
    common = np.mean([spectrum(soundfile.read(path)[0]) for path in audio_files(reference)], axis=0)
    for path in audio_files(folder):
        samples, rate = soundfile.read(path)
        response = np.fft.fftshift(np.fft.irfft(np.sqrt(common / spectrum(samples))))
        taps = (response * signal.get_window("hann", SIZE))[1:]
        equalised = signal.fftconvolve(samples, taps, "same")
        destination = out / path.relative_to(folder)
        destination.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(destination, 0.5 * equalised / abs(equalised).max(), rate)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
