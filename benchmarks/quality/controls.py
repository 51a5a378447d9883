"""The controls with no target, beside Praat's "Change gender". Praat measures what each did."""

import csv
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import parselmouth
from parselmouth.praat import call
from systems import IVC

from ivc_tools import api
from ivc_tools.dsp.limiter import limit
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.io.audio.encoding import write_audio

SETTINGS = {
    "pitch_shift": (-4, 3, 7),
    "formant_shift": (-3, 3),
    "pitch_range": (0.5, 1.5),
    "tempo": (0.8, 1.3),
}
SENTENCES = 3  # of each speaker
FORMANT_CEILING = 5250  # Hz


def pitch(sound: parselmouth.Sound) -> np.ndarray:
    """Semitones, at the voiced frames."""
    f0 = sound.to_pitch(0.01, 50, 600).selected_array["frequency"]
    return 12 * np.log2(f0[f0 > 0])


def formants(sound: parselmouth.Sound, shift: float, instants: np.ndarray) -> np.ndarray:
    """The first three in semitones. The ceiling moves with them, as for another speaker."""
    found = sound.to_formant_burg(maximum_formant=FORMANT_CEILING * 2 ** (shift / 12))
    return 12 * np.log2([[found.get_value_at_time(n, t) for n in (1, 2, 3)] for t in instants])


def measure(name: str, value: float, before: parselmouth.Sound, after: parselmouth.Sound) -> float:
    if name == "pitch_shift":
        return np.median(pitch(after)) - np.median(pitch(before))
    if name == "pitch_range":
        old, new = (np.ptp(np.percentile(pitch(x), [25, 75])) for x in (before, after))
        return new / old
    if name == "tempo":
        return len(pitch(before)) / len(pitch(after))
    track = before.to_pitch(0.02)
    voiced = track.xs()[track.selected_array["frequency"] > 0]
    return np.nanmedian(formants(after, value, voiced) - formants(before, 0, voiced))


def by_praat(sound: parselmouth.Sound, name: str, value: float) -> np.ndarray:
    median = 2 ** ((np.median(pitch(sound)) + value) / 12) if name == "pitch_shift" else 0
    ratio = 2 ** (value / 12) if name == "formant_shift" else 1
    factors = (value if name == "pitch_range" else 1), (1 / value if name == "tempo" else 1)
    return call(sound, "Change gender", 75, 600, ratio, median, *factors).values[0]


def rows(sentences: Path, work: Path) -> Iterator[list[str]]:
    """The option; the median of what was measured, and mos, of ours; and the same of Praat's."""
    paths = [x for each in sorted(sentences.iterdir()) for x in sorted(each.iterdir())[:SENTENCES]]
    for name, value in ((name, value) for name, values in SETTINGS.items() for value in values):
        measured = {work / f"{system}-{name}{value}": [] for system in ("ours", "praat")}
        for path in paths:
            samples, rate = read_audio(path)
            key, before = f"{path.parent.name}-{path.stem}.wav", parselmouth.Sound(samples, rate)
            write_audio(work / "input" / key, [samples], rate)
            outputs = api.convert(samples, rate, **{name: value}), by_praat(before, name, value)
            for (folder, found), output in zip(measured.items(), outputs, strict=True):
                write_audio(folder / key, [limit(output, rate)], rate)
                found.append(measure(name, value, before, parselmouth.Sound(output, rate)))
        command = [IVC, "evaluate", "--measures=mos", "--input", work / "input"]
        command += ["--target", paths[0].parent, *measured]  # which mos does not use
        table = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        scores = (float(row["mos"]) for row in csv.DictReader(table.splitlines(), delimiter="\t"))
        pairs = zip(map(np.median, measured.values()), scores, strict=True)
        yield [f"`--{name.replace('_', '-')} {value}`", *(f"{x:.2f}" for y in pairs for x in y)]
