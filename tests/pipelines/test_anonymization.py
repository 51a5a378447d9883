"""ivc anonymize on files, folders and data directories: nothing leaks on the side."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate, welch
from support import ivc, refused
from voices import synthetic_speaker, utterance

from ivc_tools import api
from ivc_tools.conversion.anonymity.turns import Turn
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.io.datadir.directory import DataDir, read_data_dir
from ivc_tools.io.datadir.validation import validate_data_dir
from ivc_tools.io.datadir.writing import write_data_dir
from ivc_tools.io.rttm import read_rttm

KEY = "correct horse battery staple"


@pytest.fixture(autouse=True)
def corpus(in_tmp_path):
    """Two speakers, as a tree and as a data directory of segments."""
    for name, f0 in ("alice", 220), ("bobby", 100):
        synthetic_speaker(Path("audio", name), f0, count=2, seconds=1)
    keys = ["alice-1", "alice-2", "bobby-1", "bobby-2"]
    times = {"1": "0 0.4", "2": "0.4 1"}
    files = {
        "wav.scp": {name: f"audio/{name}/{name}-0.wav" for name in ("alice", "bobby")},
        "utt2spk": {key: key[:-2] for key in keys},
        "segments": {key: f"{key[:-2]} {times[key[-1]]}" for key in keys},
        "text": {key: f"word {number}" for number, key in enumerate(keys)},
        "spk2gender": {"alice": "f", "bobby": "m"},
        "utt2ward": dict.fromkeys(keys, "oncology"),
    }
    write_data_dir(Path("data"), DataDir(files))
    Path("key").write_bytes(f"\ufeff{KEY}\r\n".encode())


def everything_in(folder):
    paths = sorted(Path(folder).rglob("*"))
    return b" ".join(bytes(x) + (x.read_bytes() if x.is_file() else b"") for x in paths)


def assert_spoken_as(path, samples, **who):
    wanted = api.anonymize(samples, 16000, key=KEY, **who)
    np.testing.assert_allclose(read_audio(path)[0], wanted, atol=1e-4)


def test_no_marker_survives():
    rate, rng = 48000, np.random.default_rng(0)
    speech = utterance(130, seconds=1, rate=rate)
    left = np.concatenate([speech, np.zeros(rate), speech])
    tone = np.sin(2 * np.pi * 12000 * np.arange(len(left)) / rate)
    in_pause, in_channel = rng.normal(0, 0.01, (2, len(left)))
    in_pause[: rate + 4800] = in_pause[2 * rate - 4800 :] = 0
    with soundfile.SoundFile("in.flac", "w", rate, 2) as file:
        file.artist = file.title = file.comment = "Marker Markersson"
        file.write(np.column_stack([left + in_pause + 0.02 * tone, left + in_channel]))
    done = ivc("anonymize", "in.flac", "out.flac")

    def correlation(marker, samples):
        return abs(correlate(marker, samples)).max() / np.prod(
            np.linalg.norm([marker, samples], axis=1)
        )

    def share_of_tone(samples):
        hertz, power = welch(samples, rate, nperseg=4096)
        return power[abs(hertz - 12000) < 50].sum() / power.sum()

    (before, _), (after, new_rate) = read_audio("in.flac"), read_audio("out.flac")
    assert (new_rate, len(after)) == (rate, len(left))
    pause = slice(rate + 4800, 2 * rate - 4800)
    for marker, part in (in_pause, pause), (in_channel, pause), (in_channel, slice(None)):
        chance = 6 / np.sqrt(len(marker[part]))
        assert correlation(marker[part], after[part]) < chance
        assert correlation(marker[part], before[part]) > 3 * chance
    assert share_of_tone(after) < 1e-7 < 1e-3 < share_of_tone(before)
    assert b"Marker" in Path("in.flac").read_bytes()
    assert b"Marker" not in Path("out.flac").read_bytes() + done.stderr.encode()


def test_a_folder_keeps_its_names_and_a_key_keeps_its_voices():
    Path("audio/notes.txt").write_text("left behind")
    for job in 1, 2:
        done = ivc("anonymize", "--key-file=key", "--shard", job, 2, "audio", "out")
    assert "names are kept" in done.stderr.splitlines()[-1]
    for path in Path("audio").glob("*/*"):
        output = "out" / path.relative_to("audio")
        assert_spoken_as(output, read_audio(path)[0], speaker=path.parent.name)
    assert b"horse" not in everything_in("out") + done.stderr.encode()


def test_a_renamed_folder_links_nothing_and_its_table_is_never_lost():
    ivc("anonymize", "--rename=names", "audio", "out")
    names = dict(line.split() for line in Path("names").read_text().splitlines())
    assert sorted(names) == sorted(path.name for path in Path("out").iterdir())
    assert sorted(names.values()) == sorted(
        f"{x.parent.name}/{x.name}" for x in Path().glob("a*/*/*")
    )
    times = [Path("out", name).stat().st_mtime_ns for name in names]
    assert times == sorted(times)
    assert Path("names").stat().st_mode & 0o077 == 0
    assert b"alice" not in everything_in("out")
    assert "already holds" in refused("anonymize", "--rename=other", "audio", "out")
    assert "not this run's key table" in refused("anonymize", "--rename=names", "audio", "new")
    assert "keep it outside" in refused("anonymize", "--rename=new/names", "audio", "new")


def test_a_data_directory_keeps_only_its_words():
    done = ivc("anonymize", "data", "out")
    assert "without spk2gender, utt2ward" in done.stderr
    before, after = (read_data_dir(Path(each)).files for each in ("data", "out"))
    assert sorted(after) == ["reco2dur", "text", "utt2dur", "utt2spk", "wav.scp"]
    assert (after["text"], after["utt2spk"]) == (before["text"], before["utt2spk"])
    assert float(after["utt2dur"]["bobby-2"]) == 0.6
    assert "other tables" in refused("anonymize", "out", "data")


def test_a_renamed_data_directory_takes_its_voices_from_the_rttm():
    Path("rttm").write_text(
        "".join(
            f"SPEAKER {recording} 1 {start} 0.4 <NA> <NA> {name} <NA> <NA>\n"
            for recording in ("alice", "bobby")
            for start, name in ((0, "first"), (0.4, "second"))
        )
    )
    for _ in range(2):
        ivc("anonymize", "--key-file=key", "--rttm=rttm", "--rename=names", "data", "out")
    validate_data_dir(Path("out"))
    after = read_data_dir(Path("out"))
    names = dict(line.split()[::-1] for line in Path("names").read_text().splitlines())
    assert after.files["text"][names["bobby-2"]] == "word 3"
    assert sorted(map(len, after.spk2utt().values())) == [2, 2]
    assert b"bobby" not in everything_in("out").replace(bytes(Path.cwd()), b"")
    samples = read_audio("audio/bobby/bobby-0.wav")[0][6400:]
    assert_spoken_as(after.files["wav.scp"][names["bobby-2"]], samples, speaker="second")


def test_an_rttm_must_name_the_recordings():
    Path("rttm").write_text("SPEAKER other 1 0 1 <NA> <NA> a <NA> <NA>\n")
    assert "names none" in refused("anonymize", "--rttm=rttm", "audio", "out")
    assert not Path("out").exists()


def test_an_rttm_as_tools_write_it():
    Path("rttm").write_text(
        ";; made by hand\r\nSPKR-INFO m 1 <NA> <NA> <NA> unknown a <NA>\r\n\r\n"
        "speaker\tm\t1\t0.5\t2\t<NA>\t<NA>\ta\t<NA>\r\nSPEAKER m 1 9 0.000 <NA> <NA> b <NA> <NA>"
    )
    assert read_rttm("rttm") == {"m": [Turn(0.5, 2.5, "a")]}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("SPEAKER m 1 0,5 2 <NA> <NA> a <NA> <NA>", "rttm:1: write it as"),
        ("SPEAKER m 1 0 nan <NA> <NA> a <NA> <NA>", "must be seconds"),
        ("SPEAKER m 1 0 1 <NA> <NA> Dr A <NA> <NA>", "without spaces"),
        ("0.5 2.5 a", "holds no turn"),
    ],
)
def test_a_bad_rttm(line, cause):
    Path("rttm").write_text(line)
    with pytest.raises(IvcError, match=cause):
        read_rttm("rttm")
