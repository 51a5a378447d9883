"""Several people in one folder or one recording, and what the user is told of a voice."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from spoilers import by_telephone, in_noise
from support import attempt, ivc
from voices import DEMO
from vowels import snr

from ivc_tools import api
from ivc_tools.conversion.speakers import embed, pool
from ivc_tools.conversion.speech import find_speech

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def read(folder, count=None):
    return [soundfile.read(path, dtype="float32")[0] for path in sorted(folder.iterdir())[:count]]


def test_one_speakers_folder_converts_as_if_it_were_the_source():
    john, target = DEMO / "test/john", f"--target={DEMO}/enrol/cori"
    ivc("convert", target, john, "pooled")
    ivc("convert", target, "--source", john, john, "told")
    for pooled, told in zip(read(Path("pooled")), read(Path("told")), strict=True):
        assert snr(told, pooled) > 60


def test_a_mixed_folder_gives_everyone_the_targets_pitch_despite_a_bad_file():
    for name in ("john", "ljspeech"):
        shutil.copytree(DEMO / "test" / name, f"in/{name}")
    Path("in/bad.wav").write_bytes(b"RIFF")
    soundfile.write("in/silent.wav", np.zeros(8000), 16000)
    ivc("enroll", DEMO / "enrol/cori", "cori.voice")
    done = attempt("convert", "--target=cori.voice", "in", "out")
    assert done.returncode
    assert "bad.wav" in done.stderr.splitlines()[-1]
    assert not soundfile.read("out/silent.wav")[0].any()
    for name in ("john", "ljspeech"):
        pitch = api.enroll((x, 16000) for x in read(Path("out", name))).pitch
        assert abs(pitch.mean - api.load_voice("cori.voice").pitch.mean) < np.log(2) / 12


def test_pools_hold_one_person_each(shared):
    files = sorted((shared / "speech/vcc2016/test").glob("*/*"))
    model = api.load_model()
    speech = [find_speech(*soundfile.read(path)) for path in files]
    pools = pool([embed(x.heard, model) for x in speech], [x.seconds for x in speech])
    assert all(len({files[n].parent for n in members}) == 1 for members in pools)
    assert len(pools) < len(files) / 2


@pytest.mark.parametrize("guest", ["john", "cori"])
def test_a_podcast_enrolls_its_host_and_says_so(guest):
    host, other = read(DEMO / "enrol/ljspeech", 12), read(DEMO / "enrol" / guest, 6)
    turns = [x for n in range(3) for x in (*host[4 * n :][:4], *other[2 * n :][:2])]
    soundfile.write("podcast.wav", np.concatenate(turns), 16000)
    assert "podcast.wav: seems to hold more than one" in ivc("enroll", "podcast.wav", "v").stderr
    voice, alone = api.load_voice("v"), api.enroll((x, 16000) for x in host)
    assert not alone.other_seconds
    assert voice.speech_seconds == pytest.approx(alone.speech_seconds, rel=0.1)
    assert voice.pitch.mean == pytest.approx(alone.pitch.mean, abs=0.02)


def test_enroll_and_info_give_the_seconds_pitch_band_and_noise():
    clean = np.concatenate(read(DEMO / "enrol/john", 6))
    facts = {}
    for name, samples in {
        "clean": clean,
        "noisy": in_noise(clean),
        "call": by_telephone(clean),
    }.items():
        soundfile.write(f"{name}.wav", np.pad(samples, (0, 160000)), 16000)
        said = ivc("enroll", f"{name}.wav", name).stderr
        shown = ivc("info", name).stdout.decode()
        assert " ".join(said.split()) in " ".join(shown.split())
        facts[name] = {
            line.split()[0]: [float(x) for x in re.findall(r"[\d.]+", line)]
            for line in said.splitlines()
        }
        assert facts[name]["speech"][0] == pytest.approx(len(clean) / 16000, rel=0.15)
        assert facts[name]["pitch"][0] == pytest.approx(facts["clean"]["pitch"][0], rel=0.05)
    assert facts["clean"]["band"] == [0, 7.2]
    assert facts["call"]["band"] == pytest.approx([0.3, 3.6], abs=0.3)
    assert facts["clean"]["noise"] == []
    assert facts["noisy"]["noise"] == pytest.approx([15], abs=3)
