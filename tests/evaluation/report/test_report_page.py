import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from playwright.sync_api import sync_playwright
from support import ROOT, ivc, refused, require
from voices import DEMO, utterance

from ivc_tools.evaluation.report.conversion import LONGEST_SECONDS, Places, read_conversion

pytestmark = pytest.mark.xdist_group("report")

ODD_NAME = "<b id=injected>$title & 'her'"


@pytest.fixture(scope="module")
def browsing(tmp_path_factory):
    """The page in Chromium, with its errors and requests. The conversion is a perfect one."""
    require(chromium := shutil.which("chromium"), "needs chromium on PATH")
    folder = tmp_path_factory.mktemp("report")
    target, hers = shutil.copytree(DEMO / "enrol/cori", folder / ODD_NAME), DEMO / "test/cori"
    ivc(
        *("report", "--input", DEMO / "test/john", "--target", target, "--reference", hers),
        *("--synthetic", "--max-clips=2", hers, folder / "page.html"),
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        page, errors, requests = browser.new_page(), [], []
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "page.html").as_uri())
        yield page, errors, requests
        browser.close()


def test_a_sample_plays_with_no_error_and_no_request(browsing):
    page, errors, requests = browsing
    assert page.locator("audio").count() == 6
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
    def cells(name):
        return browsing[0].locator("tr", has_text=name).locator("td").all_inner_texts()

    assert cells("Accepted as the target") == ["0%", "100%"]
    before, after = cells("Mel-cepstral distortion")
    assert after == "0.00 dB"
    assert float(before.split()[0]) > 5


@pytest.mark.parametrize(("width", "rows"), [(1280, 1), (340, 3)])
def test_the_page_fits_its_window(browsing, width, rows):
    page, *_ = browsing
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert len({page.locator("audio").nth(n).bounding_box()["y"] for n in range(3)}) == rows


def test_a_recipe_run_needs_no_options(tmp_path):
    for name, f0 in (("him", 110), ("her", 220)):
        (tmp_path / name / "sub").mkdir(parents=True)
        soundfile.write(tmp_path / name / "sub/a b.wav", utterance(f0), 16000)
    options = "--source him --target her --input him --exp exp --method vtln"
    subprocess.run([ROOT / "recipes/app/run.sh", *options.split()], cwd=tmp_path, check=True)
    page = ivc("report", tmp_path / "exp", "-").stdout.decode()
    assert "him in the voice of her" in page
    assert "by the vtln method" in page
    assert "synthetic" not in page


def test_silent_and_tiny_recordings_are_shown(tmp_path):
    for n, samples in enumerate([utterance(150), np.zeros(900), utterance(150)[2000:2040]]):
        soundfile.write(tmp_path / f"{n}.wav", samples, 44100 if n else 16000)
    options = (f"--{name}={tmp_path}" for name in ("input", "target", "reference"))
    done = ivc("report", *options, tmp_path, "-")
    page = re.sub(r'"data:[^"]*"', "", done.stdout.decode())
    assert page.count("<audio") == 9
    assert not re.search(r"\b(nan|inf)\b", page)
    assert done.stderr == ""


def test_a_large_folder_is_sampled_and_cut_short(tmp_path):
    for n in range(120):
        soundfile.write(tmp_path / f"{n:03}.wav", np.zeros(100 if n else 40 * 8000), 8000)
    conversion = read_conversion(Places(*[str(tmp_path)] * 3))
    first, *_, last = conversion.sentences
    assert (conversion.total, len(conversion.sentences), last.name) == (120, 50, "119")
    assert len(first.converted.measured[0]) == LONGEST_SECONDS * 8000


def test_the_measures_hear_the_end_of_a_long_recording(tmp_path):
    halves = [np.resize(utterance(f0), 40 * 16000) for f0 in (100, 225)]
    soundfile.write(path := tmp_path / "long.wav", np.concatenate(halves), 16000)
    page = ivc("report", "--input", path, "--target", path, path, "-").stdout.decode()
    assert 135 < int(re.search(r"s is (\d+) Hz", page)[1]) < 165


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("test/john page.html", "give --input and --target"),
        ("--input enrol/john --target enrol/cori test/john page.html", "enrol/john: has no record"),
        ("--input test/john --target enrol/cori test/john page.wav", "end its name in .html"),
    ],
)
def test_report_refusals(tmp_path, arguments, message):
    *rest, page = arguments.split()
    assert message in refused("report", *rest, tmp_path / page, cwd=DEMO)
    assert not list(tmp_path.iterdir())
