"""Finding each system's recording of each input, however it was named."""

import numpy as np
import pytest
import soundfile

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.pairs import read_pairs
from ivc_tools.evaluation.study import INPUT, REFERENCE, Places, name_systems, read_study

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.fixture
def lay(tmp_path):
    def write(folder, names):
        """Each file's length is its place in `names`, from 1."""
        for number, name in enumerate(names.split(), 1):
            (path := tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, np.zeros(number), 16000)

    write("her", "x.wav")
    return write


def lengths(study, role):
    return [len(each.readings[role].load()[0]) for each in study.sentences]


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ("1.wav 2.wav 12.wav", "1.flac 2.flac 12.flac"),
        ("1.wav 2.wav 12.wav", "1_VC.wav 2_VC.wav 12_VC.wav spare.wav"),
        ("a.wav a-b.wav b.wav", "vc-a.wav vc-a-b.wav vc-b.wav"),
        ("me_01.wav me_02.wav me_03.wav", "her_01.wav her_02.wav her_03.wav"),
        ("Take1.wav Take2.wav Take3.wav", "take1.WAV take2.WAV take3.WAV"),
        ("a/1.wav b/1.wav b/2.wav", "a/1.wav b/1.wav b/2.wav"),
    ],
)
def test_names_match(lay, inputs, outputs):
    lay("me", inputs)
    lay("out", outputs)
    study = read_study(Places({"out": "out"}, "me", "her"))
    assert sorted(lengths(study, "out")) == [1, 2, 3]
    assert lengths(study, "out") == lengths(study, INPUT)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ("1.wav 3.wav", "out: has no '2'; add it"),
        ("1.wav 2_old.wav 3.wav", "out: has no '2'; add it"),
        ("1_vc.wav", "out: has no '2', nor 1 more"),
        ("1_vc.wav 1_diffvc.wav", "out: '1_diffvc' and '1_vc' both answer to '1'"),
        ("11.wav 22.wav", "out: has no recording named like those of me"),
    ],
)
def test_a_missing_or_doubtful_file_is_an_error(lay, outputs, message):
    lay("me", "1.wav 2.wav 3.wav")
    lay("out", outputs)
    with pytest.raises(IvcError, match=message):
        read_study(Places({"out": "out"}, "me", "her"))


def test_two_lone_files_match_only_if_one_was_given_as_a_file(lay):
    lay("me", "mine.wav")
    lay("out", "other.wav")
    assert len(read_study(Places({"out": "out/other.wav"}, "me", "her")).sentences) == 1
    with pytest.raises(IvcError, match="out: has no recording named like"):
        read_study(Places({"out": "out"}, "me", "her"))


def test_a_list_and_a_data_directory_stand_for_their_files(lay, tmp_path):
    lay("me", "1.wav 2.wav")
    lay("out", "1.wav 2.wav")
    (tmp_path / "files.TXT").write_bytes(b"\xef\xbb\xbfout/2.wav\r\n\r\nout/1.wav")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/wav.scp").write_text("vc-her-me-1 out/1.wav\nvc-her-me-2 out/2.wav\n")
    (tmp_path / "data/utt2spk").write_text("vc-her-me-1 vc-her-me\nvc-her-me-2 vc-her-me\n")
    places = {name: name for name in ("files.TXT", "data", "scp:data/wav.scp")}
    study = read_study(Places(places, "me", "her"))
    assert [lengths(study, name) for name in places] == [[1, 2]] * 3

    lay("all/me", "1.wav 2.wav")
    lay("all/her", "her-1.wav her-2.wav")
    (tmp_path / "pairs").write_text("me her\n")
    study = read_study(Places({"data": "data"}, "all", "all", reference="all", pairs="pairs"))
    assert lengths(study, "data") == lengths(study, REFERENCE) == [1, 2]


def test_a_page_takes_what_was_converted_and_a_table_takes_nothing_less_than_all(lay):
    lay("me", "1.wav 2.wav 3.wav")
    lay("out", "2.wav 3.wav")
    lay("hers", "3.wav 4.wav")
    study = read_study(Places({"out": "out"}, "me", "her", reference="hers"), partial=True)
    assert [REFERENCE in each.readings for each in study.sentences] == [False, True]
    with pytest.raises(IvcError, match="hers: has no '1'"):
        read_study(Places({"me": "me"}, "me", "her", reference="hers"))


@pytest.mark.parametrize("text", ["a b c\nb a", "Source,Target\r\na,b\r\n,\r\na;c\r\nb\ta\r\na b"])
def test_pairs_as_people_save_them(tmp_path, text):
    (tmp_path / "pairs").write_text(text)
    assert read_pairs("pairs", "ab", "abc") == [("a", "b"), ("a", "c"), ("b", "a")]
    with pytest.raises(IvcError, match=r"pairs:\d: there is no speaker 'c'"):
        read_pairs("pairs", "ab", "ab")


def test_systems_are_named_by_what_tells_them_apart():
    assert list(name_systems(["exp/a/wav/"])) == ["wav"]
    assert list(name_systems(["exp/a/wav", "exp/b/wav"])) == ["a", "b"]
    assert list(name_systems(["x/a", "y/a", "y/b"])) == ["x/a", "y/a", "y/b"]
    with pytest.raises(IvcError, match="given twice"):
        name_systems(["a", "./a/"])
