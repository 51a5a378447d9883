"""Calls with one speaker a side, and other files of several channels."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from media import muxed
from support import ivc, refused
from voices import utterance

from ivc_tools.io.audio.decoding import as_mono, read_audio
from ivc_tools.io.tables.table import open_table

RATE = 16000
NEAR, FAR = np.pad(utterance(100), (0, 24000)), np.pad(utterance(220, seed=1), (24000, 0))


@pytest.fixture(autouse=True)
def call(in_tmp_path):
    for name, samples in {"call": np.c_[NEAR, FAR], "near": NEAR, "far": FAR}.items():
        Path(name).mkdir()
        soundfile.write(f"{name}/x.wav", samples, RATE)


def contents(name):
    return [path.read_bytes() for path in sorted(Path(name).rglob("*.wav"))] or Path(
        name
    ).read_bytes()


@pytest.mark.parametrize("decibels", [21, 40, 60])
def test_the_quiet_side_of_a_call_is_kept_and_the_loud_one_is_as_loud(mapping, decibels):
    sides = np.c_[NEAR, FAR * 10 ** (-decibels / 20)]
    soundfile.write("in.wav", sides, RATE, "FLOAT")
    assert np.allclose(read_audio("in.wav")[0], sides.sum(axis=1), atol=1e-7)
    assert np.allclose(as_mono(sides, RATE), sides.sum(axis=1), atol=1e-7)
    ivc("convert", "--mapping", mapping, "in.wav", "out.wav")
    assert soundfile.read("out.wav")[0][26000:].std() > 0.3 * sides[26000:, 1].std()


@pytest.mark.parametrize(
    "command",
    [
        "convert --mapping MAPPING {} OUT",
        "convert --source {} --target near {} OUT",
        "apply-mapping MAPPING {} OUT",
        "enroll {} OUT",
        "learn-mapping --method vtln near {} OUT",
        "estimate-pitch {} OUT",
        "extract-mfcc {} ark:OUT",
        "estimate-warp near {}",
        "measure-ltas {} near",
        "measure-distortion {} near",
    ],
)
def test_a_chosen_channel_gives_what_a_file_of_it_alone_gives(mapping, command):
    results = []
    for audio, options in ("far", []), ("call", ["--channel", "1"]):
        line = command.replace("{}", audio).replace("OUT", f"{audio}.out")
        name, *words = line.replace("MAPPING", str(mapping)).split()
        results.append(ivc(name, *options, *words).stdout or contents(f"{audio}.out"))
    assert results[0] == results[1]


def test_a_channel_that_is_not_there_is_named():
    assert "has no channel 2; choose from 0 to 1" in refused("info", "--channel=2", "call/x.wav")
    assert "far/x.wav: has no channel 1" in refused("extract-mfcc", "--channel=1", "far", "a.ark")


def test_channels_are_counted_through_a_files_tracks():
    Path("a.mkv").write_bytes(muxed("matroska", "pcm_f32le", [np.c_[NEAR, NEAR], FAR], RATE))
    assert "--channel 0 to --channel 2" in refused("extract-mfcc", "a.mkv", "a.ark")
    ivc("extract-mfcc", "--channel=2", "a.mkv", "a.ark")
    soundfile.write("a.wav", FAR, RATE, "FLOAT")
    ivc("extract-mfcc", "a.wav", "b.ark")
    assert contents("a.ark") == contents("b.ark")


def test_the_fifth_column_of_segments_is_the_channel_as_in_kaldi(kaldi):
    Path("data").mkdir()
    Path("data/wav.scp").write_text("call call/x.wav\n")
    Path("data/segments").write_text("far call 1.5 -1 1\nnear call 0 1.5 0\n")
    kaldi("extract-segments", "scp:data/wav.scp", "data/segments", "ark:cut.ark")
    ivc("extract-mfcc", "ark:cut.ark", "theirs.ark")
    ivc("make-data-dir", "data", "copy")
    ivc("validate-data-dir", "copy")
    ivc("extract-mfcc", "--channel=0", "copy", "ours.ark")
    assert contents("ours.ark") == contents("theirs.ark")


def test_a_data_directory_can_keep_a_channel(mapping):
    ivc("make-data-dir", "--channel=1", "call", "data")
    for audio in ("data", "far"):
        ivc("apply-mapping", mapping, audio, f"{audio}.out")
    assert contents("data.out") == contents("far.out")
    ivc("make-data-dir", "call", "whole")
    Path("pairs").write_text("call call\n")
    for data, options in ("data", []), ("whole", ["--channel=1"]):
        ivc(
            "convert-data-dir", "--method=vtln", "--prefix=z", *options, data, "pairs", f"{data}.vc"
        )
    assert contents("data.vc") == contents("whole.vc")


@pytest.mark.parametrize("options", [[], ["--channel=1"], ["--channel=-1"]])
def test_kaldis_features_of_a_stereo_file_are_those_of_its_channel(kaldi, options):
    soundfile.write("both.wav", np.c_[utterance(100), utterance(220)], RATE)
    Path("wav.scp").write_text("x both.wav\n")
    Path("mfcc.conf").write_text("--dither=0\n")
    arguments = *options, "--config=mfcc.conf", "scp:wav.scp"
    kaldi("compute-mfcc-feats", *arguments, "ark:theirs.ark")
    assert "; channel " in ivc("extract-mfcc", *arguments, "ark:ours.ark").stderr
    assert np.allclose(open_table("ours.ark")["x"], open_table("theirs.ark")["x"], atol=0.01)
