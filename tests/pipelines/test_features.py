"""`extract-mfcc` in the place of Kaldi's compute-mfcc-feats."""

from pathlib import Path

import numpy as np
import pytest
from support import ivc, refused
from voices import synthetic_corpus

from ivc_tools.io.tables.table import open_table


@pytest.fixture(autouse=True)
def data(in_tmp_path):
    ivc("make-data-dir", synthetic_corpus(Path("speech"), speakers=2, count=2, seconds=0.7), "data")


@pytest.mark.parametrize(
    ("name", "options", "cepstra"),
    [
        ("my.conf", "", 30),
        ("my.conf", "--sample-frequency=16000", 30),
        ("my.conf", "--sample-frequency=8000\n--frame-shift=10\n--num-threads=1\n--channel=0", 30),
        ("my.conf", "--use-energy=false", 13),
        ("my.conf", "--use-energy=false\n--defaults=ivc", 30),
        ("mfcc_8k.conf", "--sample-frequency=8000", 13),
    ],
)
def test_only_a_kaldi_mfcc_conf_brings_kaldis_defaults(name, options, cepstra):
    Path(name).write_text(options)
    said = ivc("extract-mfcc", "--config", name, "data", "a.ark").stderr
    assert open_table("a.ark")["spk0-0"].shape[1] == cepstra
    assert f"{cepstra} cepstra, by {'ivc' if cepstra == 30 else 'Kaldi'}'s defaults" in said


def test_a_config_file_takes_quotes():
    Path("my.conf").write_text('--num-ceps="20"\n')
    assert "20 cepstra" in ivc("extract-mfcc", "--config=my.conf", "data", "a.ark").stderr


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--vtln-warp=0.85 --vtln-low=200 --vtln-high=7000",
        "--vtln-map=ark:spk2warp --utt2spk=ark:data/utt2spk",
        "--vtln-map=ark:utt2warp --output-format=kaldi --print-args=true --min-duration=0.5",
    ],
)
def test_the_call_that_make_mfcc_sh_makes_gives_kaldis_result(kaldi, options):
    Path("mfcc.conf").write_text("--use-energy=false # as in WSJ\n--dither=0\n")
    Path("spk2warp").write_text("spk0 0.9\nspk1 1.12\n")
    Path("utt2warp").write_text("spk0-0 1\nspk0-1 1.2\nspk1-0 0.8\nspk1-1 1.01\n")
    call = f"{options} --write-utt2dur=ark,t:{{}} --verbose=2 --config=mfcc.conf"
    call += " scp,p:data/wav.scp ark:-"
    Path("theirs.ark").write_bytes(kaldi("compute-mfcc-feats", *call.format("theirs").split()))
    Path("ours.ark").write_bytes(ivc("extract-mfcc", *call.format("ours").split()).stdout)
    ours, theirs = dict(open_table("ours.ark")), dict(open_table("theirs.ark"))
    assert ours.keys() == theirs.keys()
    assert max(np.abs(ours[key] - theirs[key]).max() for key in ours) < 0.01
    assert Path("ours").read_text().split() == Path("theirs").read_text().split()


def test_what_is_left_out_is_named():
    said = ivc("extract-mfcc", "--min-duration=1", "data", "a.ark").stderr
    assert "skipped key 'spk1-1'" in said
    assert not dict(open_table("a.ark"))
    Path("utt2warp").write_text("spk0-0 1\n")
    line = refused("extract-mfcc", "--vtln-map=utt2warp", "data", "a.ark")
    assert "utt2warp: has no warp factor for 'spk0-1'" in line
