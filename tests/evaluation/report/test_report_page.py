import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from support import ROOT, ivc, refused, tsv_rows
from voices import DEMO, utterance

from ivc_tools.evaluation.report.excerpts import LONGEST_SECONDS, abridge
from ivc_tools.evaluation.study import Places, read_study

ODD_NAME = "<b id=injected>$title & 'her'"
PLAIN = "--measures=mcd_db,pitch_error_st,plda_accepted"  # the same with or without the extra
SYSTEMS = "cori", "ljspeech", f"{ODD_NAME} too"
STUDY = "--input=john", f"--target={ODD_NAME}", "--reference=cori", PLAIN, *SYSTEMS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One command's page and table of three systems, of which `cori` is perfect."""
    folder = tmp_path_factory.mktemp("report")
    shutil.copytree(DEMO / "enrol/cori", folder / ODD_NAME)
    for voice in ("john", "cori", "ljspeech"):
        shutil.copytree(DEMO / "test" / voice, folder / voice, ignore=lambda *_: ["33.flac"])
    shutil.copytree(folder / "john", folder / f"{ODD_NAME} too")
    options = "--synthetic", "--max-clips=1", "--table=scores.tsv"
    ivc("report", *options, *STUDY, "page.html", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def browsing(folder, browse):
    return browse(folder / "page.html")


def test_the_table_is_on_top_and_is_that_of_evaluate(folder, browsing):
    page, *_ = browsing
    table = (folder / "scores.tsv").read_bytes()
    assert table == ivc("evaluate", *STUDY, cwd=folder).stdout
    assert page.locator("table").bounding_box()["y"] < page.locator("article").bounding_box()["y"]
    assert page.locator(".clip b").all_inner_texts() == ["Input", *SYSTEMS, "Target"]
    assert page.locator("thead th").all_inner_texts() == ["Measure", "Input", *SYSTEMS]
    assert cells(page, "mcd_db")[1:] == [f"{row['mcd_db']:.2f} dB" for row in tsv_rows(table)]


def cells(page, measure):
    texts = page.locator("tr", has_text=measure).locator("td").all_inner_texts()
    return [text.splitlines()[0] for text in texts]


def test_a_sample_plays_with_no_error_and_no_request(browsing):
    page, errors, requests = browsing
    assert page.locator("audio").count() == 5
    for n in (0, 1):
        player = page.locator("audio").nth(n)
        player.evaluate("player => { player.loop = true }")
        player.press("Space")
        page.locator(".clip").nth(n).and_(page.locator(".playing")).wait_for()
    played = "player => new Promise(done => player.ontimeupdate = () => done(player.played.length))"
    assert player.evaluate(played) > 0
    assert (
        page.evaluate("[...document.querySelectorAll('audio')].filter(a => !a.paused).length") == 1
    )
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    assert errors == []
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_names_stay_text_and_the_voices_are_labelled(browsing):
    page, *_ = browsing
    assert page.inner_text("h1") == page.title() == f"john in the voice of {ODD_NAME}"
    assert page.locator("#injected").count() == 0
    assert "synthetic" in page.inner_text(".notice")


def test_the_targets_own_speech_gets_perfect_measures(browsing):
    page, *_ = browsing
    assert cells(page, "plda_accepted")[:2] == ["0%", "100%"]
    before, after, *_ = cells(page, "mcd_db")
    assert after == "0.00 dB"
    assert float(before.split()[0]) > 5


@pytest.mark.parametrize(("width", "rows"), [(1280, 1), (340, 5)])
def test_the_page_fits_its_window(browsing, width, rows):
    page, *_ = browsing
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert len({page.locator("audio").nth(n).bounding_box()["y"] for n in range(5)}) == rows


def test_a_recipe_run_needs_no_options(tmp_path):
    for name, f0 in (("him", 110), ("her", 220)):
        (tmp_path / name / "sub").mkdir(parents=True)
        soundfile.write(tmp_path / name / "sub/a b.wav", utterance(f0), 16000)
    options = "--source him --target her --input him --exp exp --method vtln"
    subprocess.run([ROOT / "recipes/app/run.sh", *options.split()], cwd=tmp_path, check=True)
    page = ivc("report", "--measures=ltas_kl", tmp_path / "exp", "-").stdout.decode()
    assert "him in the voice of her" in page
    assert "by the vtln method" in page
    assert "synthetic" not in page


def test_silent_and_tiny_recordings_are_shown(tmp_path):
    for n, samples in enumerate([utterance(150), np.zeros(900), utterance(150)[2000:2040]]):
        soundfile.write(tmp_path / f"{n}.wav", samples, 44100 if n else 16000)
    options = (f"--{name}={tmp_path}" for name in ("input", "target", "reference"))
    done = ivc("report", PLAIN, *options, tmp_path, "-")
    page = re.sub(r'"data:[^"]*"', "", done.stdout.decode())
    assert page.count("<audio") == 9
    assert not re.search(r"\b(nan|inf)\b", page)
    assert done.stderr == ""


def test_a_large_folder_is_sampled_and_cut_short(tmp_path):
    for n in range(120):
        soundfile.write(tmp_path / f"{n:03}.wav", np.zeros(100 if n else 40 * 8000), 8000)
    folder = str(tmp_path)
    first, *rest = abridge(read_study(Places({"out": folder}, folder, folder))).sentences
    assert (len(rest), rest[-1].name) == (49, "119")
    assert len(first.readings["out"].load()[0]) == LONGEST_SECONDS * 8000


def test_the_measures_hear_the_end_of_a_long_recording(tmp_path):
    halves = [np.resize(utterance(f0), 40 * 16000) for f0 in (100, 225)]
    soundfile.write(path := tmp_path / "long.wav", np.concatenate(halves), 16000)
    soundfile.write(middle := tmp_path / "middle.wav", utterance(150), 16000)
    options = "--input", path, "--target", middle, "--measures=pitch_error_st"
    page = ivc("report", *options, path, "-").stdout.decode()
    assert float(re.search(r"<td>([\d.]+)", page)[1]) < 1.65  # semitones: 10% of the pitch


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("test/john page.html", "give --input and --target"),
        (
            "--input enrol/john --target enrol/cori test/john page.html",
            "named like those of enrol/john",
        ),
        ("--input test/john --target enrol/cori test/john page.wav", "end its name in .html"),
    ],
)
def test_report_refusals(tmp_path, arguments, message):
    *rest, page = arguments.split()
    assert message in refused("report", *rest, tmp_path / page, cwd=DEMO)
    assert not list(tmp_path.iterdir())
