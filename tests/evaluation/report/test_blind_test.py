"""From the page to the answers to the table. Each speaker is a tone, which a listener can place."""

import base64
import io
import time

import numpy as np
import pytest
import soundfile
from support import ivc, tsv_rows

ODD_NAME = "=sneaky <b>ü"
TONES = {"his-input": 200, "poor-system": 400, ODD_NAME: 600, "fine-system": 800, "her-own": 1000}


@pytest.fixture(scope="module")
def blind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blind")
    for name, hertz in TONES.items():
        (folder / name).mkdir()
        tone = np.sin(2 * np.pi * hertz * np.arange(1600) / 16000) * hertz / 2000
        for n in "ab" if name == "her-own" else "1":
            soundfile.write(folder / name / f"{n}.wav", tone, 16000)
    source, *systems, target = TONES
    ivc("report", "--blind", "--input", source, "--target", target, *systems, "t.html", cwd=folder)
    return folder / "t.html"


def wait_until(player, condition):
    deadline = time.monotonic() + 30
    while not player.evaluate(f"player => {condition}"):
        assert time.monotonic() < deadline, condition


def hear(player):
    """Play it, and give its place among the tones, from 1."""
    wait_until(player, "player.readyState == player.HAVE_ENOUGH_DATA")
    player.press("Space")
    wait_until(player, "player.ended")
    sound = base64.b64decode(player.get_attribute("src").partition(",")[2])
    samples, _ = soundfile.read(io.BytesIO(sound))
    assert samples.std() == pytest.approx(0.05, rel=0.02)
    return int(abs(np.fft.rfft(samples)).argmax()) // 20


def take_the_test(page):
    """The higher the tone, the better the answer. Gives the order in which they came."""
    order = []
    page.click("#start")
    while (form := page.locator("form:visible")).count():
        for player in form.locator("audio").all():
            assert form.locator("button").is_disabled()
            place = hear(player)
        order.append(place)
        top = form.locator("input").count()
        form.locator(f"input[value='{min(place, top)}']").check()
        form.locator("button").click()
    return order


def test_from_the_page_to_the_table(blind, browse, tmp_path):
    orders = []
    for _ in range(2):
        page, errors, requests = browse(blind)
        orders.append(take_the_test(page))
        assert page.locator("#finished").is_visible()
        with page.expect_download() as saving:
            page.click("#save")
        saving.value.save_as(tmp_path / saving.value.suggested_filename)
        assert errors == []
        assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [page.url]
    assert orders[0] != orders[1]  # but once in 14,400 runs

    rows = tsv_rows(ivc("evaluate", "--answers", *tmp_path.iterdir()).stdout)
    names = "listeners", "naturalness", "similarity", "same"
    assert {row["system"]: [row[name] for name in names] for row in rows} == {
        "(input)": [2, 1, 1, 0],
        "poor-system": [2, 2, 2, 0],
        f"'{ODD_NAME}": [2, 3, 3, 1],
        "fine-system": [2, 4, 4, 1],
        "(reference)": [2, 5, 4, 1],
    }


def test_the_page_names_no_system(blind):
    assert not [name for name in (*TONES, "sneaky") if name in blind.read_text()]
