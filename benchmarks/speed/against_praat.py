"""Conversion beside Praat's "Change gender", as whole processes on one core."""

import shutil
import sys
from pathlib import Path

import numpy as np
import soxr
from timing import heading, in_turn, row, run

from ivc_tools.dsp.limiter import limit
from ivc_tools.io.audio.decoding import audio_header, read_audio
from ivc_tools.io.audio.encoding import write_audio

RATE, SECONDS = 16000, 600
CASES = {  # the code was profiled on the first alone
    "a man to a woman, 16 kHz": ("SM1", "TF1", 16000),
    "a high voice to a man, 16 kHz": ("TF2", "TM1", 16000),
    "a woman to a woman, 44.1 kHz": ("SF3", "TF1", 44100),
    "a man to a man, 48 kHz": ("SM2", "TM3", 48000),
}
PRAAT = """
import pathlib, sys, parselmouth
path = pathlib.Path(sys.argv[1])
for file in path.iterdir() if path.is_dir() else [path]:
    sound = parselmouth.Sound(str(file))
    changed = parselmouth.praat.call(sound, "Change gender", 75, 600, 1.15, 200, 1, 1)
    changed.save(f"by-praat/{file.name}", "WAV")
"""


def sentences(parallel: Path, speaker: str) -> list[np.ndarray]:
    return [read_audio(path)[0] for path in sorted(parallel.glob(f"*/{speaker}/*"))]


def talk(parallel: Path, speaker: str, seconds: float, rate: int = RATE) -> np.ndarray:
    """All of a speaker's sentences, over and over."""
    samples = np.resize(np.concatenate(sentences(parallel, speaker)), round(seconds * RATE))
    return limit(soxr.resample(samples, RATE, rate), rate)


def learn(parallel: Path, source: str, target: str) -> str:
    """Writes TARGET.voice too."""
    run(
        f"ivc enroll '{parallel}/enrol-b/{target}' {target}.voice",
        f"learn-mapping '{parallel}/enrol-a/{source}' {target}.voice {source}-{target}.mapping",
    )
    return f"{source}-{target}.mapping"


def write_folder(name: str, recordings: list[np.ndarray]) -> float:
    shutil.rmtree(name, ignore_errors=True)
    for number, samples in enumerate(recordings):
        write_audio(f"{name}/{number:03}.wav", [samples], RATE)
    return sum(audio_header(path).seconds for path in Path(name).iterdir())


def conversion(parallel: Path) -> None:
    Path("change_gender.py").write_text(PRAAT)
    Path("by-praat").mkdir(exist_ok=True)
    praat = f"{sys.executable} change_gender.py"
    heading("Beside Praat", "Input", "Praat, s", "Ours, s", "Ratio", "Praat, MB", "Ours, MB")

    def compare(title: str, options: str, audio: str, output: str) -> None:
        theirs, ours = in_turn(3, f"{praat} {audio}", f"ivc convert {options} {audio} {output}")
        peaks = round(theirs.megabytes), round(ours.megabytes)
        row(title, theirs.cpu, ours.cpu, f"**{theirs.cpu / ours.cpu:.1f}x**", *peaks)

    for title, (source, target, rate) in CASES.items():
        write_audio(f"{source}.wav", [talk(parallel, source, SECONDS, rate)], rate)
        compare(title, f"--mapping {learn(parallel, source, target)}", f"{source}.wav", "out.wav")
    compare("the first, with no target", "--pitch-shift 7 --formant-shift 2", "SM1.wav", "out.wav")
    short = sentences(parallel, "SM1")
    folders = {"few": write_folder("few", short[:24]), "many": write_folder("many", short * 3)}
    compare(f"{3 * len(short)} sentences", "--mapping SM1-TF1.mapping", "many", "many-out")

    heading("With no `--source`", "Sentences", "Seconds", "× real time", "Of a long file's speed")
    long, *costs = in_turn(
        3,
        "ivc convert --mapping SM1-TF1.mapping SM1.wav out.wav",
        *(f"ivc convert --target TF1.voice {name} {name}-out" for name in folders),
    )
    for (name, seconds), cost in zip(folders.items(), costs, strict=True):
        share = (seconds / cost.cpu) / (SECONDS / long.cpu)
        row(len([*Path(name).iterdir()]), round(seconds), seconds / cost.cpu, f"{share:.2f}")
