"""A seeded fuzzer for the parsers in `ivc_tools.io`.

    python tests/fuzz.py --seconds 600            every parser, side by side
    python tests/fuzz.py --seed 7 archive audio   some of them, for 10 seconds

Valid files are damaged at random. A parser may read the result, or refuse it with an `IvcError` of
one line. Another error, a warning, a NaN, a hang, a crash or 2 GB of memory is a failure, and the
input that caused it is kept.
"""

import argparse
import faulthandler
import io
import os
import random
import re
import resource
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np
import soundfile
from media import amr, muxed, shortened_sphere

from ivc_tools.arrays import Posteriors
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.errors import IvcError
from ivc_tools.io import kinds, specifiers, text
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.io.audio.encoding import write_converted
from ivc_tools.io.audio.finding import is_media
from ivc_tools.io.audio.formats import FORMATS
from ivc_tools.io.audio.track import Channel
from ivc_tools.io.datadir.directory import DataDir
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.io.datadir.validation import validate_data_dir
from ivc_tools.io.datadir.writing import write_data_dir
from ivc_tools.io.description import describe
from ivc_tools.io.models import stored
from ivc_tools.io.models.kaldi_models import read_kaldi_model, write_kaldi_model
from ivc_tools.io.models.voices import load_mapping, load_voice
from ivc_tools.io.overwrite import Guard
from ivc_tools.io.tables.features import read_front_end
from ivc_tools.io.tables.table import open_table, write_table
from ivc_tools.io.tables.trials import read_labelled_scores, score_lines
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.plda import Plda
from ivc_tools.models.ubm import Ubm

HANG_SECONDS = 10  # of processor time, for one input
WORDS = [
    *(struct.pack("<i", n) for n in (0, 1, -1, 2**31 - 1, -(2**31), 2**16, 2**28)),
    *(struct.pack("<f", x) for x in (np.nan, np.inf, 3e38)),
    *b"nan inf -1 0 1e999 1e300 1e-320 99999999999999999999 [ ] : , { } null true \\n".split(),
    *[
        b"\n",
        b"\r",
        b" ",
        b"\t",
        b"\0B",
        b"\xef\xbb\xbf",
        "é\u2028".encode(),
        b"CM3 ",
        b'""',
        b"[]",
    ],
]


def mutate(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 2, 4, 16])):
        at = rng.randrange(min(len(data), rng.choice([64, 256, len(data)])) + 1)
        word, span = rng.choice(WORDS), rng.choice([1, 2, 4, 50])
        match rng.randrange(8):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + span]
            case 2:
                data[at:at] = word
            case 3:
                data[at : at + len(word)] = word
            case 4:
                data[at:at] = data[rng.randrange(at + 1) :][:span]
            case 5 if tokens := list(re.finditer(rb"[\w.-]+", data)):
                token = rng.choice(tokens)
                data[token.start() : token.end()] = word
            case _:
                data[at : at + span] = rng.randbytes(span)
    return bytes(data)


def assert_finite(*arrays):
    assert all(np.isfinite(array).all() for array in arrays)


def contents(*names):
    return [(name, Path(name).read_bytes()) for name in names]


def write_tables():
    rng = np.random.default_rng(0)
    records = {
        "a": rng.normal(size=(12, 3)).astype(np.float32),
        "b": rng.normal(size=(2, 2)),
        "c": rng.normal(size=4).astype(np.float32),
        "d": Posteriors(np.array([[0, 3], [2, 0]]), np.array([[0.5, 0.5], [1, 0]])),
        "é": np.zeros((0, 0)),
    }
    for name, form in [("plain", "ark"), ("text", "ark,t"), ("compressed", "ark")]:
        specifier = f"{form},scp:{name}.ark,{name}.scp"
        with write_table(specifier, {"made": "here"}, compress=name == "compressed") as write:
            for key, record in records.items():
                write(key, record)


def read_table(rspecifier, kind=None):
    with open_table(rspecifier, kind) as table:
        assert all(isinstance(value, str) for value in table.origin.values())
        for key, record in table:
            assert_finite(record)
            assert np.array_equal(table[key], record)


def sound(suffix, channels=1, coding=None):
    form, file = FORMATS[suffix], io.BytesIO()
    samples = np.sin(np.arange(1200 * channels)).reshape(-1, channels) / 2
    soundfile.write(file, samples, 8000, coding or form.coding, format=form.container)
    return file.getvalue()


def models():
    diagonal = Ubm(np.array([0.4, 0.6]), np.eye(2), np.ones((2, 2)), FrontEnd(num_ceps=2))
    full = Ubm(diagonal.weights, diagonal.means, np.array([np.eye(2)] * 2) + 0.1)
    plda = Plda(np.ones(2), np.ones((2, 1)), np.eye(2))
    return [diagonal, full, Extractor(full, np.ones((2, 2, 3)), diagonal), plda]


# Each target writes valid files into the current folder, and returns those to damage, each as its
# name and its bytes, and the function that reads one.


def archive():
    def parse(name):
        for kind in ("matrix", "vector", "posterior", None):
            with suppress(IvcError):
                read_table(f"ark,p:{name}", kind)
        read_table(name)

    write_tables()
    return contents("plain.ark", "text.ark", "compressed.ark"), parse


def script():
    write_tables()
    Path("ranges.scp").write_text("a plain.ark:2[0:3,1:2]\nb text.ark:2[:,0:0]\nc plain.ark:2[4:9]")
    seeds = contents("plain.scp", "text.scp", "ranges.scp", "plain.ark.origin")
    return seeds, lambda name: read_table(name.removesuffix(".origin"))


def specifier():
    def parse(name):
        if value := os.fsdecode(Path(name).read_bytes()):
            specifiers.parse_location(value)
        with suppress(IvcError):
            specifiers.parse_wspecifier(value)
        if not value.startswith("ark,t,scp:"):
            specifiers.parse_rspecifier(value)

    seeds = [b"ark,s,cs:a.ark", b"ark,t,scp:a.ark,a.scp", b"scp,p:-", b"a.ark:12[0:3,1:2]"]
    return [("specifier", seed) for seed in seeds], parse


def text_file():
    readers = {"utt2spk": text.read_map, "spk2utt": text.read_groups, "conf": read_front_end}
    seeds = {
        "utt2spk": "a s\r\nb\ts\n\né t",
        "spk2utt": "s a b\nt c\n",
        "conf": "--num-ceps=13 # why\n--use-energy=false\n--low-freq=20\n--window-type=povey\n",
    }
    return [(name, seed.encode()) for name, seed in seeds.items()], lambda n: readers[n](n)


def trial_list():
    def parse(_):
        with suppress(IvcError):
            list(score_lines("trials", "st", "ab", lambda speakers, tests: speakers + 0.5 * tests))
        assert_finite(read_labelled_scores("scores", "trials")[0])

    Path("trials").write_text("s a target\ns b nontarget\nt a nontarget\n")
    Path("scores").write_text("s a 1.5\ns b -2\nt a 1e-3\n")
    return contents("trials", "scores"), parse


def read_utterances(wavs):
    for utterance in list_utterances(wavs):
        assert_finite(utterance.load()[0])


def data_dir():
    def parse(_):
        with suppress(IvcError):
            read_utterances(".")
        validate_data_dir(Path()).split(2, per_utterance=False)

    Path("r.wav").write_bytes(sound(".wav"))
    files = {
        "wav.scp": "r r.wav\n",
        "segments": "s-a r 0 0.05\ns-b r 0.05 0.1 0\nt-c r 0.1 0.15\n",
        "utt2spk": "s-a s\ns-b s\nt-c t\n",
        "spk2utt": "s s-a s-b\nt t-c\n",
        "text": "s-a one two\ns-b\nt-c three\n",
        "spk2gender": "s m\nt f\n",
        "utt2dur": "s-a 0.05\ns-b 0.05\nt-c 0.05\n",
    }
    for name, lines in files.items():
        Path(name).write_text(lines)
    return contents(*files), parse


def audio():
    seeds = [sound(suffix, channels) for suffix in FORMATS for channels in (1, 2)]
    seeds += [sound(".wav", 1, coding) for coding in ("FLOAT", "PCM_24", "ULAW")]
    mp3 = sound(".mp3")
    seeds.append(b"ID3\3\0\0\0\0\0\2\0\0" + mp3[mp3.index(mp3[:2], 160) :])  # no length
    return [("audio", seed) for seed in seeds], lambda name: assert_finite(read_audio(name)[0])


def media():
    """FFmpeg's formats, under a name that says nothing, as in a folder."""

    def parse(name):
        is_media(Path(name))
        with suppress(IvcError):
            read_audio(name, Channel(2))
        assert_finite(read_audio(name, Channel(0))[0])
        with suppress(IvcError):
            assert_finite(read_audio(name)[0])

    tone = np.sin(np.arange(4000)) / 2
    forms = (
        "ipod aac,adts aac,webm libopus,ogg flac,asf wmav2,caf alac,w64 pcm_f32le,wav libmp3lame"
    )
    seeds = [muxed(*form.split(), [np.c_[tone, tone]], 16000) for form in forms.split(",")]
    seeds += [muxed(form, "aac", [tone, tone], 8000, video=True) for form in ("mp4", "matroska")]
    seeds += [amr(0.3), shortened_sphere(tone, 8000)]
    return [("media", seed) for seed in seeds], parse


def earlier_output():
    """What is already at an output's path, and in a data directory that is written again."""

    def parse(name):
        write_data_dir(Path("data"), DataDir({"wav.scp": {"a": "a.wav"}, "utt2spk": {"a": "s"}}))
        shutil.rmtree("data/.backup", ignore_errors=True)
        if name == "output":
            Guard([]).claim([name], kinds.CONVERTED_AUDIO if b"RIFF" in head(name) else kinds.TABLE)

    def head(name):
        return Path(name).read_bytes()[:4]

    write_tables()
    write_converted("a.wav", [np.zeros(99)], 8000)
    Path("data").mkdir()
    outputs = [("output", data) for _, data in contents("a.wav", "plain.ark", "text.scp")]
    return [*outputs, ("data/utt2spk", b"b s\n"), ("data/text", b"a one\n")], parse


def wav_archive():
    return [("wav.ark", b"a " + sound(".wav") + b"b " + sound(".wav", 2))], read_utterances


def model_file():
    def parse(name):
        with suppress(IvcError):
            list(describe(name))
        stored.load_any(name, [Ubm, Extractor, Plda, FrontEnd])

    names = []
    for number, model in enumerate([*models(), FrontEnd()]):
        names.append(f"{number}.mdl")
        stored.save(names[-1], model)
    return contents(*names), parse


def voice_file():
    """Voices and mappings of every released format, so that migrations get damaged headers too."""

    def parse(name):
        with suppress(IvcError):
            list(describe(name))
        if name.endswith(".mapping"):
            load_mapping(name)
        elif part := load_voice(name).parts.get("refined"):
            assert_finite(part.frames(part.band).envelopes)

    released = Path(__file__).resolve().parent / "released"
    paths = [*released.glob("*/john.voice"), *released.glob("*/*.mapping")]
    stored.save("new.voice", load_voice(paths[0]))
    return [(path.name, path.read_bytes()) for path in [*sorted(paths), Path("new.voice")]], parse


def kaldi_model():
    seeds = []
    for model in models():
        for binary in (True, False):
            write_kaldi_model(file := io.BytesIO(), model, binary)
            seeds.append(("final.mdl", file.getvalue()))
    return seeds, read_kaldi_model


TARGETS = {
    target.__name__: target
    for target in [
        *(archive, script, specifier, text_file, trial_list, data_dir),
        *(audio, media, earlier_output, wav_archive, model_file, voice_file, kaldi_model),
    ]
}


def cases(target, seed):
    """Try one damaged file after another in the current folder, and yield whether it was read."""
    seeds, parse = TARGETS[target]()
    for name, data in seeds:
        Path(name).write_bytes(data)
        parse(name)
    for number in count():
        rng = random.Random(f"{seed} {number}")
        name, data = rng.choice(seeds)
        damaged = mutate(data, rng)
        if name.endswith(".scp"):  # never a command, nor a path outside this folder
            damaged = damaged.replace(b"|", b"!").replace(b"/", b"!")
        Path(name).write_bytes(damaged)
        message = None
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            try:
                parse(name)
            except IvcError as error:
                message = str(error)
        assert target == "specifier" or "\n" not in (message or "")
        Path(name).write_bytes(data)
        yield message is None


def run_alone(target, seed, seconds):
    folder = tempfile.mkdtemp(prefix=f"fuzz-{target}-")
    os.chdir(folder)
    print(f"{target}: if this fails, its input stays in {folder}", flush=True)
    faulthandler.enable(os.dup(1))
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    end, tried, read = time.monotonic() + seconds, 0, 0
    with Path(os.devnull).open("r+") as nothing:  # for skipped entries, and decoders' remarks
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 2)
    sys.excepthook = lambda *error: traceback.print_exception(*error, file=sys.stdout)
    for was_read in cases(target, seed):
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)  # which ends the process
        tried, read = tried + 1, read + was_read
        if time.monotonic() > end:
            break
    print(f"{target}: passed {tried} inputs, of which {read} were read")
    shutil.rmtree(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("targets", nargs="*", help=", ".join(TARGETS))
    args = parser.parse_args()
    if len(args.targets) == 1:
        return run_alone(args.targets[0], args.seed, args.seconds)
    command = [
        sys.executable,
        __file__,
        f"--seconds={args.seconds}",
        f"--seed={args.seed}",
    ]
    runs = {target: subprocess.Popen([*command, target]) for target in args.targets or TARGETS}
    failed = [f"{target} ({run.returncode})" for target, run in runs.items() if run.wait()]
    return f"failed: {', '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
