"""The benchmarks' inputs, made once in the working folder."""

from functools import cache
from pathlib import Path

import numpy as np
import soxr
from timing import run

from ivc_tools.dsp.limiter import limit
from ivc_tools.io.audio.encoding import write_audio
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.io.tables.table import open_table, write_table

HELD_OUT = 200
TRIALS = 1_000_000


def write_lines(path: str, lines) -> None:
    Path(path).write_text("".join(f"{line}\n" for line in lines))


def write_speakers(prefix: str, utt2spk: dict[str, str]) -> None:
    spk2utt: dict[str, list[str]] = {}
    for key, speaker in utt2spk.items():
        spk2utt.setdefault(speaker, []).append(key)
    write_lines(f"{prefix}utt2spk", map(" ".join, utt2spk.items()))
    write_lines(f"{prefix}spk2utt", (" ".join([s, *keys]) for s, keys in sorted(spk2utt.items())))


def prepare(background: Path, count: int) -> None:
    """Real utterances from all over the corpus, as WAV files and as features, and a UBM."""
    if Path("ubm.mdl").exists():
        return
    everything = list(list_utterances(str(background)))
    chosen = [
        everything[n] for n in np.linspace(0, len(everything) - 1, count + HELD_OUT, dtype=int)
    ]
    held_out = chosen[:: len(chosen) // HELD_OUT][:HELD_OUT]
    training = [each for each in chosen if each not in held_out]
    for each in chosen:
        samples, rate = each.load()
        write_audio(f"wav/{each.key}.wav", [limit(samples, rate)], rate)
    for name, part in [("wav.scp", training), ("held-out.scp", held_out)]:
        write_lines(name, (f"{each.key} wav/{each.key}.wav" for each in part))
    write_speakers("", {each.key: each.speaker for each in training})
    run(
        "extract-mfcc scp:wav.scp ark,scp:feats.ark,feats.scp",
        "extract-mfcc scp:held-out.scp ark:held-out.ark",
        "train-ubm --num-gauss 512 --num-iters 4 scp:feats.scp ubm.mdl",
        cores=2,
    )


@cache
def write_other_audio() -> list[tuple[str, str, int]]:
    """Lists of other lengths and rates: what each is, its name, and its rate."""
    utterances = list(list_utterances("scp:wav.scp"))
    kinds = [("on files of one second", "short", 16000, utterances[::2], 1)]
    kinds += [(f"at {x / 1000:g} kHz", str(x), x, utterances[::5], 60) for x in (44100, 48000)]
    for _, name, rate, some, seconds in kinds:
        for each in some:
            samples = soxr.resample(*each.load(), rate)[: seconds * rate]
            write_audio(f"{name}/{each.key}.wav", [limit(samples, rate)], rate)
        write_lines(f"{name}.scp", (f"{each.key} {name}/{each.key}.wav" for each in some))
    return [kind[:3] for kind in kinds]


def write_trials() -> None:
    speakers, keys = (
        [line.split()[0] for line in Path(name).read_text().splitlines()]
        for name in ("spk2utt", "utt2spk")
    )
    rng = np.random.default_rng(0)
    pairs = zip(rng.choice(speakers, TRIALS), rng.choice(keys, TRIALS), strict=True)
    write_lines("trials", map(" ".join, sorted(pairs)))


def write_perturbed(name: str, utterances: int, speakers: int) -> None:
    """A larger corpus: real utterances again, with each made-up speaker's cepstra mixed anew."""
    if Path(f"{name}.utt2spk").exists():
        return
    rng = np.random.default_rng(0)
    real = [frames for _, frames in open_table("scp:feats.scp", "matrix")]
    deviation = np.concatenate(real[::10]).std(axis=0)
    dim, utt2spk = len(deviation), {}
    with write_table(f"ark:{name}.ark") as write:
        for speaker, numbers in enumerate(np.array_split(range(utterances), speakers)):
            mixing = np.eye(dim) + rng.normal(0, 0.03, (dim, dim)) * deviation / deviation[:, None]
            for n in numbers:
                frames = real[n % len(real)] @ mixing + rng.normal(0, 0.05, dim) * deviation
                write(key := f"{speaker:04}-{n:06}", frames.astype(np.float32))
                utt2spk[key] = f"{speaker:04}"
    write_speakers(f"{name}.", utt2spk)
