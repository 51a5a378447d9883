"""convert-data-dir writes a valid data directory that combines with the original."""

from pathlib import Path

import numpy as np
import pytest
from support import ivc, refused
from voices import synthetic_speaker

from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.io.audio.finding import list_audio
from ivc_tools.io.datadir.augmentation import Target, plan_copies
from ivc_tools.io.datadir.directory import DataDir, from_tree
from ivc_tools.io.datadir.tree import in_kaldi_order
from ivc_tools.io.datadir.validation import validate_data_dir
from ivc_tools.io.datadir.writing import write_data_dir

CONVERT = ("convert-data-dir", "--method=vtln")


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    """A low and a high speaker, with two segments of one recording each."""
    monkeypatch.chdir(tmp_path)
    synthetic_speaker(Path("audio/low"), 100, 0.9, count=1, seconds=2.5)
    synthetic_speaker(Path("audio/high"), 220, 1.2, count=1, seconds=2.5)
    keys = ["high-1", "high-2", "low-1", "low-2"]
    times = {"1": "0 1", "2": "1 2.5"}
    files = {
        "wav.scp": from_tree(list_audio("audio")).files["wav.scp"],
        "utt2spk": {key: key[:-2] for key in keys},
        "segments": {key: f"{key[:-2]}-0 {times[key[-1]]}" for key in keys},
        "text": {key: f"words of {key}" for key in keys},
        "utt2num_frames": dict.fromkeys(keys, "100"),
        "spk2gender": {"high": "f", "low": "m"},
    }
    write_data_dir(Path("data"), DataDir(files))
    Path("pairs").write_text("low high\nhigh low\n")


def combined(*folders):
    """As Kaldi's combine_data.sh does it: the sorted lines of the files that all of them have."""
    Path("all").mkdir(exist_ok=True)
    for name in set.intersection(
        *({p.name for p in Path(f).iterdir() if p.is_file()} for f in folders)
    ):
        lines = [line for f in folders for line in Path(f, name).read_text().splitlines(True)]
        Path("all", name).write_text("".join(sorted(lines)))
    return validate_data_dir(Path("all"))


def test_the_result_is_valid_alone_combined_and_from_shards():
    ivc(*CONVERT, "data", "pairs", "vc")
    files = validate_data_dir(Path("vc")).files
    assert files["text"]["vc-high-low-2"] == "words of low-2"
    assert files["utt2uniq"]["vc-high-low-2"] == "low-2"
    assert files["spk2gender"] == {"vc-high-low": "f", "vc-low-high": "m"}
    assert "utt2num_frames" not in files
    samples, rate = read_audio(files["wav.scp"]["vc-high-low-2"])
    assert len(samples) / rate == float(files["utt2dur"]["vc-high-low-2"]) == 1.5
    f0 = track_pitch(samples, rate)
    assert np.median(f0[f0 > 0]) == pytest.approx(220, rel=0.15)
    assert len(combined("data", "vc").utt2spk) == 8

    ivc(*CONVERT, "--shard", 2, 2, "data", "pairs", "second")
    shard = validate_data_dir(Path("second")).files["wav.scp"]
    assert list(shard) == ["vc-low-high-1", "vc-low-high-2"]
    for key, path in shard.items():
        assert Path(path).read_bytes() == Path(files["wav.scp"][key]).read_bytes()


def test_a_rerun_leaves_no_table_of_the_earlier_audio():
    ivc(*CONVERT, "data", "pairs", "vc")
    features = "".join(f"{key} pairs:1\n" for key in validate_data_dir(Path("vc")).utt2spk)
    Path("vc/feats.scp").write_text(features)
    ivc(*CONVERT, "--amount=0.5", "data", "pairs", "vc")
    assert "feats.scp" not in validate_data_dir(Path("vc")).files
    assert Path("vc/.backup/1/feats.scp").read_text() == features
    Path("pairs").write_text("low high\n")
    Path("data/text").unlink()
    ivc(*CONVERT, "data", "pairs", "vc")
    assert "text" not in validate_data_dir(Path("vc")).files


def test_a_target_is_a_voice_file_or_a_speaker_of_another_directory():
    synthetic_speaker(Path("others/mid"), 160, count=1)
    write_data_dir(Path("other"), from_tree(list_audio("others")))
    ivc("enroll", "audio/high", "her.voice")
    Path("pairs").write_text("low mid her.voice\n")
    assert "the target 'mid' is not a speaker" in refused(*CONVERT, "data", "pairs", "vc")
    ivc(*CONVERT, "--target-data=other", "data", "pairs", "vc")
    assert list(validate_data_dir(Path("vc")).spk2utt()) == ["vc-her-low", "vc-mid-low"]


def test_a_bad_utterance_costs_no_other():
    Path("data/segments").write_text(
        Path("data/segments").read_text().replace("low-0 0 1", "low-0 8 9")
    )
    Path("pairs").write_text("low high\n")
    assert "segment 'low-1'" in refused(*CONVERT, "data", "pairs", "vc")
    assert [str(path) for path in sorted(Path("vc").rglob("*"))] == [
        "vc/wav",
        "vc/wav/vc-high-low-2.wav",
    ]
    ivc(*CONVERT, "--skip-failed", "data", "pairs", "vc")
    assert list(validate_data_dir(Path("vc")).utt2spk) == ["vc-high-low-2"]
    assert "also an input" in refused(*CONVERT, "data", "pairs", "data")


def test_new_keys_keep_kaldis_order_or_are_refused():
    nested = DataDir({"utt2spk": {"1-z": "a", "2-c": "a-1"}})
    copies = plan_copies(nested, {"a": [Target("t")], "a-1": [Target("t")]}, "vc")
    assert in_kaldi_order([*nested.utt2spk.items(), *((c.key, c.speaker) for c in copies)])
    unprefixed = DataDir({"utt2spk": {"utt1": "zoe"}})
    with pytest.raises(IvcError, match="--prefix"):
        plan_copies(unprefixed, {"zoe": [Target("t")]}, "vc")
    assert plan_copies(unprefixed, {"zoe": [Target("t")]}, "zz")[0].key == "zz-t-zoe-utt1"
    with pytest.raises(IvcError, match="the source 'zoë' is not in utt2spk"):
        plan_copies(unprefixed, {"zoë": [Target("t")]}, "zz")


def test_each_speaker_gets_invented_targets_of_their_own_in_any_shard():
    ivc(*CONVERT, "--invent=2", "data", "out")
    ivc(*CONVERT, "--invent=2", "--shard", 4, 4, "data", "part")
    validate_data_dir(Path("out"))
    sexes = dict(line.split() for line in Path("out/spk2gender").read_text().splitlines())
    assert list(sexes) == [f"vc-inv{n}-{name}" for n in (1, 2) for name in ("high", "low")]
    tracks = {name: track_pitch(*read_audio(f"out/wav/{name}-2.wav")) for name in sexes}
    pitches = {name: np.median(f0[f0 > 0]) for name, f0 in tracks.items()}
    assert len({round(each) for each in pitches.values()}) == 4
    assert {name: "fm"[int(each < 155)] for name, each in pitches.items()} == sexes
    name = "wav/vc-inv2-low-2.wav"
    assert Path("part", name).read_bytes() == Path("out", name).read_bytes()
