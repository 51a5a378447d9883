import csv

import numpy as np
import pytest
import soundfile
from support import ivc, refused
from voices import DEMO, synthetic_corpus

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.experiments.corpus import read_corpus


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """The demo's three shared sentences, under names that a plot or a spreadsheet might misread."""
    folder = tmp_path_factory.mktemp("experiments")
    (folder / "corpus").mkdir()
    for voice, name in {"john": "=$\\x$ 男", "cori": "_cori", "ljspeech": "lj"}.items():
        (folder / "corpus" / name).symlink_to(DEMO / "test" / voice)
    (folder / "corpus/spk2gender").write_text("_cori f\nlj f\n")
    (folder / "corpus/pairs").write_text("_cori lj\n")
    ivc("run-experiments", "--background", DEMO / "enrol", "corpus", "out", cwd=folder)
    return folder / "out"


def test_five_figures_come_with_their_numbers(out):
    figures = sorted(out.glob("*.png"))
    assert [figure.name[0] for figure in figures] == list("12345")
    for figure in figures:
        cells = {cell for row in table(figure.with_suffix(".tsv")) for cell in row.values()}
        assert cells
        assert not cells & {"nan", "inf"}
    assert {row["speaker"] for row in table(out / "1-latents.tsv")} == {"'=$\\x$ 男", "_cori", "lj"}


def test_conversion_comes_nearer_to_the_target(out):
    claim = table(out / "claims.tsv")[0]
    assert (claim["claim"], claim["pairs"]) == ("Conversion lowers the error", "3")
    assert float(claim["second"]) < float(claim["first"])
    means = {(r["system"], r["measure"]): float(r["mean"]) for r in table(out / "5-waveforms.tsv")}
    assert means["refined", "mcd_db"] < means["none", "mcd_db"]


def test_the_women_are_measured_alone(out):
    groups = {(row["speakers"], row["pairs"]) for row in table(out / "3-speaker-dim.tsv")}
    assert groups == {("all", "3"), ("women", "1")}


def test_the_all_pole_filter_has_the_frames_power(out):
    points = table(out / "2-mfcc-ar.tsv")
    spectrum, fit = (
        np.sum([10 ** (float(p["decibels"]) / 10) for p in points if p["curve"] == curve])
        for curve in ("spectrum", "all_pole")
    )
    assert abs(10 * np.log10(fit / spectrum)) < 3


@pytest.mark.parametrize(
    "layout", ["{s}/{n}.wav", "part{n}/{s}/x.flac", "{s}/wav/{n}.WAV", "wav48/{s}/{s}_{n}.wav"]
)
def test_corpus_layouts(tmp_path, layout):
    touch(tmp_path, *(layout.format(s=s, n=n) for s in "ab" for n in range(3)))
    touch(tmp_path, layout.format(s="a", n=9))
    corpus = read_corpus(tmp_path, 100)
    assert corpus.files == {s: [tmp_path / layout.format(s=s, n=n) for n in range(3)] for s in "ab"}
    assert corpus.pairs == [("a", "b"), ("b", "a")]


@pytest.mark.parametrize(
    ("names", "pairs", "message"),
    [
        ("a/1 a/2 a/3", "", "under two speakers"),
        ("a/1 a/2 a/3 b/1 b/4 b/5", "", "share 1 file names"),
        ("a/1 a/2 a/3 b/1 b/2 b/3", "a b\nb c", "pairs:2: there is no speaker 'c'"),
        ("a/1 a/2 a/3 b/1 b/2 b/3", "a a", "pairs:1: is no pair"),
    ],
)
def test_corpus_faults(tmp_path, names, pairs, message):
    touch(tmp_path, *(f"{name}.wav" for name in names.split()))
    (tmp_path / "pairs").write_text(pairs)
    with pytest.raises(IvcError, match=message):
        read_corpus(tmp_path, 100)


def test_a_refusal_writes_nothing(tmp_path):
    corpus, out = synthetic_corpus(tmp_path / "corpus", 2, seconds=0.5), tmp_path / "out"
    assert "background too" in refused("run-experiments", "--background", corpus, corpus, out)
    soundfile.write(corpus / "spk1/spk1-2.wav", np.zeros(8000), 16000)
    assert "spk1-2.wav: is silent" in refused("run-experiments", corpus, out)
    assert not out.exists()
    assert "cannot be written" in refused("run-experiments", corpus, corpus / "spk1/spk1-2.wav/x")
