"""The tables of docs/anonymize.md: attacks on anonymized speech, and how invented voices do."""

import csv
import subprocess
from pathlib import Path

from sets import ROOT, read, write
from systems import IVC

from ivc_tools import api
from ivc_tools.dsp.spectra import RATE
from ivc_tools.evaluation.measures.detection import Detection
from ivc_tools.io.tables.trials import read_labelled_scores
from ivc_tools.parallel import available_threads, parallel_map

ATTACKS = "ignorant", "informed", "adapted"
READERS = (ROOT / "conf/privacy-speakers").read_text().split()
HELD_OUT = (ROOT / "conf/held-out-speakers").read_text().split()
FILES, TRAINING_FILES = 8, 10  # of each speaker
VERIFIER = """
extract-mfcc train ark:train.ark
detect-speech ark:train.ark ark:train.vad
train-ubm --num-gauss 128 --vad ark:train.vad ark:train.ark ubm.mdl
train-tmatrix --ivector-dim 100 --num-iters 5 --vad ark:train.vad ubm.mdl ark:train.ark t.mdl
extract-ivectors --vad ark:train.vad t.mdl ark:train.ark ark:train.iv
train-plda --speaker-dim 100 train/utt2spk ark:train.iv plda.mdl
extract-mfcc test ark:test.ark
detect-speech ark:test.ark ark:test.vad
extract-ivectors --vad ark:test.vad t.mdl ark:test.ark ark:test.iv
score-trials plda.mdl enroll ark:test.iv trials scores
"""


def ivc(*args, **options) -> str:
    done = subprocess.run([IVC, *args], check=True, stdout=subprocess.PIPE, text=True, **options)
    return done.stdout


def linked(folders: list[Path], chosen: slice, out: Path, most: int | None = None) -> Path:
    """Some of each speaker's files."""
    for folder in folders:
        (out / folder.name).mkdir(parents=True, exist_ok=True)
        for path in sorted(folder.iterdir())[chosen][:most]:
            if not (link := out / folder.name / path.name).exists():
                link.symlink_to(path.resolve())
    return out


def anonymized(speech: Path, out: Path, *options) -> Path:
    if not out.exists():
        ivc("anonymize", *options, speech, partial := out.with_suffix(".partial"))
        partial.rename(out)
    return out


def evaluate(original: Path, system: Path, measures: tuple[str, ...]) -> dict[str, float]:
    table = ivc(
        "evaluate", "--privacy", "--input", original, "--measures", ",".join(measures), system
    )
    (row,) = csv.DictReader(table.splitlines(), delimiter="\t")
    return {name: float(row[name]) for name in measures}


def test_sets(corpora: Path, work: Path) -> dict[str, Path]:
    readers = [corpora / "background" / name for name in READERS]
    challenge = sorted((corpora / "vcc2016/enrol-a").iterdir())
    return {
        "readers": linked(readers, slice(None, None, 3), work / "readers", FILES),
        "vcc2016": linked(challenge, slice(None), work / "vcc2016"),
    }


def attacks(corpora: Path, work: Path):
    """Rows of scores. Naturalness and words are measured on two files of each speaker."""
    sets = test_sets(corpora, work)
    ivc("invent-voice", "--seed=0", voice := work / "one.voice")
    for name, speech in sets.items():
        sample = linked(sorted(speech.iterdir()), slice(None, None, 4), work / f"{name}-sample", 2)
        systems = {
            "original": speech,
            "default": anonymized(speech, work / f"{name}-default"),
            "one voice": anonymized(speech, work / f"{name}-one", "--target", voice),
        }
        for title, system in systems.items():
            quality = evaluate(sample, system, ("mos", "cer")) if title != "one voice" else {}
            yield f"{name}, {title}", evaluate(speech, system, ATTACKS) | quality


def retrained_verifier(corpora: Path, work: Path):
    """Our own verifier's EER on the readers, when it has learnt from the same kind of speech."""
    others = [x for x in sorted((corpora / "background").iterdir()) if x.name not in READERS]
    others = [x for x in others if len([*x.iterdir()]) >= TRAINING_FILES]
    train = linked(others, slice(TRAINING_FILES), work / "background")
    test = test_sets(corpora, work)["readers"]
    yield "original", _verify(train, test, work / "verifier-original")
    train, test = (anonymized(x, work / f"{x.name}-default") for x in (train, test))
    yield "default", _verify(train, test, work / "verifier-default")


def _verify(train: Path, test: Path, work: Path) -> dict[str, float]:
    ivc("make-data-dir", train, work / "train")
    ivc("make-data-dir", test, work / "test")
    speakers = [line.split() for line in (work / "test/spk2utt").read_text().splitlines()]
    (work / "enroll").write_text("".join(" ".join(x[: 1 + FILES // 2]) + "\n" for x in speakers))
    (work / "trials").write_text(
        "".join(
            f"{claimed} {key} {'target' if claimed == own[0] else 'nontarget'}\n"
            for claimed, *_ in speakers
            for own in speakers
            for key in own[1 + FILES // 2 :]
        )
    )
    for line in VERIFIER.strip().splitlines():
        ivc(*line.split(), cwd=work, stderr=subprocess.DEVNULL)
    scores = read_labelled_scores(str(work / "scores"), str(work / "trials"))
    return {"eer": Detection(*scores).equal_error[0]}


def invented_voices(corpora: Path, work: Path):
    """Twenty targets are enrolled on a woman's two sentences, and tried on a man's two."""
    challenge, sentences = corpora / "vcc2016", {"SF1": slice(0, 2), "SM1": slice(2, 4)}

    def enroll(folder: Path):
        return api.enroll((read(path), RATE) for path in sorted(folder.iterdir()))

    def speak_as(job: tuple[str, int]) -> None:
        kind, n = job
        real = corpora / "background" / HELD_OUT[n]
        target = enroll(real) if kind == "real" else api.invent_voice(n)
        for name, chosen in sentences.items():
            mapping = api.learn(sources[name], target)
            for path in sorted((challenge / "test" / name).iterdir())[chosen]:
                samples, stem = read(path), f"{n}/{path.stem}"
                write(work / f"convert-{kind}" / stem, api.convert(samples, RATE, mapping))
                write(
                    work / f"anonymize-{kind}" / stem, api.anonymize(samples, RATE, target=target)
                )

    sources = {name: enroll(challenge / "enrol-a" / name) for name in sentences}
    jobs = [(kind, n) for kind in ("real", "invented") for n in range(len(HELD_OUT))]
    list(parallel_map(speak_as, jobs, available_threads()))
    for name in ("convert-real", "convert-invented", "anonymize-real", "anonymize-invented"):
        yield name, evaluate(work / name, work / name, ("informed", "mos"))
