"""Data directories: made, read, validated and split."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from support import attempt, ivc, refused
from voices import utterance

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import AudioFiles, list_audio
from ivc_tools.io.datadir.directory import DataDir, from_tree, read_data_dir
from ivc_tools.io.datadir.tree import name_files
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.io.datadir.validation import validate_data_dir
from ivc_tools.io.datadir.writing import write_data_dir
from ivc_tools.parallel import parallel_map

RAMP = np.arange(8000) / 32768
FILES = {
    "wav.scp": "r1 r.wav\nr2 echo >> runs; cat r.wav |\n",
    "segments": "a-1 r2 0 0.25\na-2 r1 0.25 1\nb-1 r2 0.5 0.75\nc-1 r2 0.75 1\n",
    "utt2spk": "a-1 a\na-2 a\nb-1 b\nc-1 c\n",
    "spk2utt": "a a-1 a-2\nb b-1\nc c-1\n",
    "text": "a-1 één twee\na-2\nb-1 drie\nc-1 vier\n",
    "spk2gender": "a f\nb m\nc f\n",
    "reco2dur": "r1 1\nr2 1\n",
    "feats.scp": "a-1 r.wav:1\na-2 r.wav:2\nb-1 r.wav:3\nc-1 r.wav:4\n",
    "pitch.scp": "a-1 r.wav:5\na-2 r.wav:6\nb-1 r.wav:7\nc-1 r.wav:8\n",
}


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("r.wav", RAMP, 8000)
    Path("data").mkdir()
    for name, lines in FILES.items():
        Path("data", name).write_text(lines, "utf-8")
    return Path("data")


def tree(*names):
    Path("tree").mkdir(exist_ok=True)
    for path in (Path("tree", name) for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(Path("r.wav").read_bytes())
    return Path("tree")


def texts(folder):
    return {path.name: path.read_text("utf-8") for path in Path(folder).glob("[!.]*")}


@pytest.mark.parametrize(
    ("names", "speaker", "utt2spk"),
    [
        (["200001.flac"], "SM1", {"200001": "SM1"}),
        (["x.wav"], None, {"x": "tree"}),
        (["19/1/19-1-0.flac", "198/2/198-2-0.flac"], None, {"19-1-0": "19", "198-2-0": "198"}),
        (["a/1.wav", "b/1.wav"], None, {"a-1": "a", "b-1": "b"}),
        (["a/z.wav", "b/b-1.wav"], None, {"a-z": "a", "b-1": "b"}),
        (["a/z.wav", "a-b/c.wav"], None, {"a+z": "a", "a-b+c": "a-b"}),
        (["x/1.wav", "y/1.wav", "y/2.wav"], "s", {"2": "s", "x-1": "s", "y-1": "s"}),
        (["1.wav", "1.flac"], "s", {"1.flac": "s", "1.wav": "s"}),
        (["1.wav", "1.mp4"], "s", {"1": "s", "1.mp4": "s"}),
        (["a b.wav", "a_b.wav"], "s", {"a_b": "s", "a_b-c8687a": "s"}),
        (["कि.wav", "कु.wav", "मी.wav"], "s", {"कि": "s", "कु": "s", "म_": "s"}),
        (["ดี/1.wav", "ดู/1.wav"], None, {"ดี-1": "ดี", "ดู-1": "ดู"}),
    ],
)
def test_keys_are_as_short_as_kaldis_rules_allow(names, speaker, utt2spk):
    write_data_dir(Path("made"), from_tree(list_audio(tree(*names)), speaker))
    assert validate_data_dir(Path("made")).utt2spk == utt2spk


@given(st.sets(st.text("a_ -.किुกิีé\u0301", min_size=1, max_size=3), min_size=1, max_size=12))
def test_distinct_files_and_speakers_get_distinct_names(names):
    paths = [Path("t", f"{a}x", f"{b}x{c}") for a in names for b in names for c in (".wav", ".m4a")]
    files = name_files(AudioFiles(Path(), [path.relative_to("t") for path in paths]))
    assert len({file.key for file in files}) == len(paths)
    assert len({file.speaker for file in files}) == len(names)
    assert all(file.key.split() == [file.key] for file in files)


def test_names_that_were_alike_are_all_converted_and_measured(mapping):
    names = ["a b.wav", "a_b.wav", "कि.wav", "कु.wav"]
    for name in names:
        soundfile.write(tree() / name, utterance(100, seconds=0.6), 16000)
    ivc("apply-mapping", mapping, "tree", "by-key")
    assert len(list(Path("by-key").iterdir())) == 4
    ivc("convert", "--mapping", mapping, "tree", "out")
    assert len(ivc("measure-distortion", "out", "tree").stdout.splitlines()) == 1 + 4


def test_awkward_names_work_and_never_reach_a_shell():
    folder = tree("Zoë B/take 1.WAV", "Zoë B/$(touch ran); touch ran |.wav", "Zoë B/._take 1.wav")
    ivc("make-data-dir", folder, "made")
    assert "2 utterances of 1 speakers" in ivc("validate-data-dir", "made").stderr
    loaded = {(each.key, each.speaker): each.load()[0] for each in list_utterances("made")}
    assert list(loaded) == [("__touch_ran___touch_ran__", "Zoë_B"), ("take_1", "Zoë_B")]
    assert all(np.array_equal(samples, RAMP) for samples in loaded.values())
    assert not Path("ran").exists()


def test_a_messy_directory_is_copied_clean(data):
    for name, lines in FILES.items():
        messy = [line.replace(" ", "\t", 1) for line in reversed(lines.splitlines())]
        (data / name).write_text("\r\n\r\n".join(messy), "utf-8-sig")
    assert "make-data-dir" in refused("validate-data-dir", data)
    ivc("make-data-dir", data, "clean")
    assert texts("clean") == FILES
    assert "also an input" in refused("make-data-dir", data, data)


def test_one_speaker_can_be_given_for_a_whole_directory(data):
    assert read_data_dir(data, "s").spk2utt() == {"s": ["a-1", "a-2", "b-1", "c-1"]}


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("utt2spk", "a-1 a\na-2 a", "a-2 a\na-1 a", "utt2spk:2: 'a-1' sorts before 'a-2'"),
        ("utt2spk", "b-1 b\n", "", "utt2spk: has no utterance 'b-1'"),
        ("utt2spk", "c-1 c\n", "c-1 c\nd-1 c\n", "segments: has no key 'd-1'"),
        ("spk2utt", "a-1 a-2", "a-1", "spk2utt:1: 'a' has other utterances"),
        ("spk2utt", "c c-1\n", "", "spk2utt: has no speaker 'c'"),
        ("text", "b-1 drie\n", "", "text: has no utterance 'b-1'"),
        ("text", "vier\n", "vier\nd-1 vijf\n", "text:5: the utterance 'd-1' is not in use"),
        ("text", "drie", "<s> drie", "text:3: '<s> drie' is not valid"),
        ("text", "vier\n", "vier", "text:4: no newline"),
        ("text", "drie", "drie,#0", "text:3: 'drie,#0' is not valid"),
        ("text", "drie", "dr\u00a0ie", r"text:3: holds U\+00A0"),
        ("text", "drie", "dr\x96ie", r"text:3: holds U\+0096"),
        ("segments", FILES["segments"], "", "segments: lists no utterances"),
        ("spk2gender", "b m", "b male", "spk2gender:2: 'male' is not valid; write m or f"),
        ("reco2dur", "r2 1", "r2 0.0", "reco2dur:2"),
        ("segments", "0.5 0.75", "0.75 0.5", "segments:3: .* must end after it starts"),
        ("segments", "0.5 0.75", "0,5 0,75", "segments:3: write four columns"),
        ("segments", "b-1 r2", "b-1 r3", "wav.scp: has no recording 'r3'"),
        ("wav.scp", "r1 r.wav", "r1 ~/r.wav", "wav.scp:1: ~/r.wav does not exist"),
        ("wav.scp", "r2", "r1", "wav.scp:2: duplicate key 'r1'"),
    ],
)
def test_validation_names_the_fault(data, name, old, new, message):
    (data / name).write_text(FILES[name].replace(old, new), "utf-8")
    with pytest.raises(IvcError, match=message):
        validate_data_dir(data)


@pytest.mark.parametrize(
    ("options", "name", "content", "valid"),
    [
        ("--no-feats --no-text --no-wav --no-spk-sort", "text", "a-1 <s>", True),
        ("--non-print", "text", FILES["text"].replace("drie", "\x96"), True),
        ("--no-text=false", "text", None, False),
        ("--no-feats=false", "feats.scp", None, False),
        ("--no-wav", "wav.scp", None, False),  # segments needs it
        ("", "spk2warp", "a 0.9\nb 1\nc 1.2\n", True),
        ("", "spk2warp", "a 0.9\nb 1\nc 1.5\n", False),
    ],
)
def test_validation_takes_kaldis_options(data, options, name, content, valid):
    (data / "reco2dur").unlink()
    (data / name).write_text(content, "utf-8") if content else (data / name).unlink()
    assert attempt("validate-data-dir", *options.split(), data).returncode == (0 if valid else 1)


def test_tables_that_would_contradict_a_new_listing_go_to_a_backup(data):
    ivc("make-data-dir", tree("s/1.wav"), data)
    assert texts(data).keys() == {"wav.scp", "utt2spk", "spk2utt"}
    assert texts(data / ".backup/1") == FILES
    (data / "text").write_text("1 by hand\n")
    ivc("make-data-dir", "tree", data)
    assert validate_data_dir(data).files["text"] == {"1": "by hand"}
    assert ".backup/2" in ivc("make-data-dir", tree("s/2.wav"), data).stderr
    assert "text" not in validate_data_dir(data).files
    assert texts(data / ".backup/2")["text"] == "1 by hand\n"


def test_a_table_stays_only_while_its_keys_mean_the_same_audio():
    Path("new").mkdir()
    Path("new/text").write_text("1 one\n")
    ivc("make-data-dir", tree("s/1.wav"), "new")
    Path("new/text").write_text(Path("new/text").read_text() + "2 two\n")
    ivc("make-data-dir", tree("s/2.wav"), "new")
    assert "text" in validate_data_dir(Path("new")).files
    ivc("make-data-dir", Path("tree").rename("other"), "new")
    assert "text" not in validate_data_dir(Path("new")).files


def test_a_smaller_split_leaves_nothing_of_the_larger(data):
    ivc("split-data-dir", data, 3, "split")
    (data / "text").unlink()
    ivc("split-data-dir", data, 1, "split")
    assert sorted(map(str, Path("split").iterdir())) == ["split/.backup", "split/1"]
    assert texts("split/1") == texts(data)
    assert texts("split/.backup/1/3")["text"] == "c-1 vier\n"


def test_speakers_out_of_order_matter_only_to_kaldi():
    audio = {"1": "r.wav", "2": "r.wav"}
    write_data_dir(Path("d"), DataDir({"wav.scp": audio, "utt2spk": {"1": "b", "2": "a"}}))
    with pytest.raises(IvcError, match="utt2spk:2: the speaker 'a' follows 'b'"):
        validate_data_dir(Path("d"))
    assert len(validate_data_dir(Path("d"), speaker_order=False).utt2spk) == 2


def test_shards_are_valid_and_join_into_the_whole(data):
    ivc("split-data-dir", data, 2, "split")
    first, second = texts("split/1"), texts("split/2")
    for name in FILES.keys() - {"wav.scp", "reco2dur"}:
        assert first[name] + second[name] == FILES[name]
    assert list(validate_data_dir(Path("split/2")).files["wav.scp"]) == ["r2"]
    assert "use --per-utt" in refused("split-data-dir", data, 4, "split")
    ivc("split-data-dir", "--per-utt", data, 4, "split")
    assert texts("split/2")["spk2utt"] == "a a-2\n"


@given(st.lists(st.integers(1, 30), min_size=1, max_size=9), st.integers(1, 9), st.booleans())
def test_no_shard_is_empty_and_none_overlaps(sizes, shards, per_utterance):
    utt2spk = {f"{s}-{u:02}": str(s) for s, size in enumerate(sizes) for u in range(size)}
    shards = min(shards, len(sizes))
    parts = [part.utt2spk for part in DataDir({"utt2spk": utt2spk}).split(shards, per_utterance)]
    assert [key for part in parts for key in sorted(part)] == list(utt2spk)
    assert len(parts) == shards
    assert all(parts)
    if per_utterance:
        assert max(map(len, parts)) - min(map(len, parts)) <= 1
    else:
        assert sum(len(set(part.values())) for part in parts) == len(sizes)


def test_segments_of_one_recording_decode_it_once(data):
    utterances = list_utterances("data")
    assert not Path("runs").exists()
    cuts = [samples for samples, _ in parallel_map(lambda each: each.load(), utterances, 3)]
    np.testing.assert_equal(cuts, [RAMP[:2000], RAMP[2000:], RAMP[4000:6000], RAMP[6000:]])
    assert [each.speaker for each in utterances] == ["a", "a", "b", "c"]
    assert Path("runs").read_text() == "\n"


def test_reading_audio_needs_only_the_listing_and_keeps_its_order(data):
    (data / "text").write_text("a-1 one\n")
    (data / "segments").write_text("b-1 r2 0.5 0.75\na-1 r1 0 0.25\n")
    assert [(each.key, each.speaker) for each in list_utterances("data")] == [
        ("b-1", "b"),
        ("a-1", "a"),
    ]


def test_a_segment_past_the_end_is_refused(data):
    (data / "segments").write_text(FILES["segments"].replace("0.75 1\n", "0.75 1.6\n"))
    with pytest.raises(IvcError, match=r"segment 'c-1': .* lasts 1.00 s"):
        list_utterances("data").items[-1].load()
