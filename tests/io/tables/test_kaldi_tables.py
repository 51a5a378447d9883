"""Every record type passes both ways through real Kaldi's programs."""

import numpy as np
import pytest
import soundfile
from support import ivc

from ivc_tools.arrays import Posteriors
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.io.audio.encoding import write_audio
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.io.tables.table import open_table, write_table

RNG = np.random.default_rng(0)
MATRICES = {
    "z": RNG.normal(3, 20, (40, 7)).astype(np.float32),
    "één": RNG.normal(size=(1, 7)).astype(np.float32),
    "constant": np.full((20, 2), 5, np.float32),
    "empty": np.zeros((0, 0), np.float32),
}
VECTORS = {"z": MATRICES["z"][0], "a": np.zeros(0, np.float32)}
POSTERIORS = {
    "z": Posteriors(np.array([[7, 2], [0, 0], [1, 0]]), np.array([[0.75, 0.25], [0, 0], [1, 0]])),
    "one": Posteriors(np.array([[3]]), np.array([[1.0]])),
    "none": Posteriors(np.zeros((0, 0), int), np.zeros((0, 0))),
}
SAMPLES = RNG.integers(-32768, 32768, 8000) / 32768


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(wspecifier, table, **options):
    with write_table(wspecifier, **options) as put:
        for key, record in table.items():
            put(key, record)


def assert_holds(rspecifier, expected, kind=None, atol=1e-4):
    found = dict(open_table(rspecifier, kind))
    assert list(found) == list(expected)
    for key, record in found.items():
        assert np.shape(record) == np.shape(expected[key])
        np.testing.assert_allclose(record, expected[key], atol=atol)


@pytest.mark.parametrize("form", ["ark", "ark,t"])
@pytest.mark.parametrize(
    ("program", "kind", "table"),
    [
        ("copy-feats", "matrix", MATRICES),
        ("copy-matrix", "matrix", {key: m.astype(float) for key, m in MATRICES.items()}),
        ("copy-vector", "vector", VECTORS),
        ("copy-vector", "vector", {key: v.astype(float) for key, v in VECTORS.items()}),
        ("copy-post", "posterior", POSTERIORS),
    ],
)
def test_ours_through_kaldi_and_back(kaldi, program, kind, table, form):
    write(f"{form},scp:ours.ark,ours.scp", table)
    for source in ("ark:ours.ark", "scp:ours.scp"):
        kaldi(program, source, f"{form},scp:theirs.ark,theirs.scp")
        assert_holds("ark:theirs.ark", table, kind)
        assert_holds("scp:theirs.scp", table, kind)


def test_copy_table_tells_posteriors_from_vectors_in_kaldis_text(kaldi):
    write("post.ark", POSTERIORS)
    text = kaldi("copy-post", "ark:post.ark", "ark,t:-")
    binary = ivc("copy-table", "ark:-", "ark:-", input=text).stdout
    assert kaldi("copy-post", "ark:-", "ark,t:-", input=binary) == text


def test_kaldis_double_matrices(kaldi, tmp_path):
    frames = MATRICES["z"].astype(float)
    write("feats.ark", {"z": MATRICES["z"]})
    kaldi("compute-cmvn-stats", "ark:feats.ark", "ark:cmvn.ark")
    assert b"DM " in (tmp_path / "cmvn.ark").read_bytes()
    assert_holds("cmvn.ark", {"z": [[*frames.sum(0), 40], [*(frames**2).sum(0), 0]]}, atol=0.01)


@pytest.mark.parametrize(("method", "token"), [(2, b"CM "), (3, b"CM2 "), (5, b"CM3 ")])
def test_we_decompress_as_kaldi_does(kaldi, tmp_path, method, token):
    write("ours.ark", {key: matrix for key, matrix in MATRICES.items() if matrix.size})
    options = ["--compress=true", f"--compression-method={method}"]
    kaldi("copy-feats", *options, "ark:ours.ark", "ark,scp:cm.ark,cm.scp")
    assert token in (tmp_path / "cm.ark").read_bytes()
    kaldi("copy-feats", "ark:cm.ark", "ark:plain.ark")
    assert_holds("cm.scp", dict(open_table("plain.ark")))


def test_kaldis_compressed_empty_matrix(kaldi):
    table = {"a": MATRICES["empty"], "b": MATRICES["constant"]}
    write("ours.ark", table)
    kaldi("copy-feats", "--compress=true", "ark:ours.ark", "ark:cm.ark")
    assert_holds("cm.ark", table)


def test_kaldi_decompresses_ours(kaldi):
    write("ours.ark", MATRICES)
    ivc("copy-table", "--compress", "ours.ark", "cm.ark")
    kaldi("copy-feats", "ark:cm.ark", "ark:plain.ark")
    assert_holds("cm.ark", dict(open_table("plain.ark")))
    assert_holds("plain.ark", MATRICES, atol=0.6)


def test_ranges_are_kaldis(kaldi, tmp_path):
    write("ours.ark", MATRICES, compress=True)
    ranges = ["0:0", "3:9,2:4", ":,6:6", "38:41"]
    (tmp_path / "t.scp").write_text("".join(f"{r} ours.ark:2[{r}]\n" for r in ranges))
    kaldi("copy-feats", "scp:t.scp", "ark:theirs.ark")
    assert_holds("t.scp", dict(open_table("theirs.ark")))


def test_our_wav_through_kaldis_wav_archive(kaldi, tmp_path):
    write_audio("a.wav", [SAMPLES], 16000, "a comment of odd size")
    (tmp_path / "wav.scp").write_text("a a.wav\nb cat a.wav |\n")
    kaldi("wav-copy", "scp:wav.scp", "ark,scp:w.ark,w.scp")
    for wavs in ("ark:w.ark", "scp:w.scp", "ark:cat w.ark |"):
        loaded = {utterance.key: utterance.load() for utterance in list_utterances(wavs)}
        np.testing.assert_equal(loaded, {"a": (SAMPLES, 16000), "b": (SAMPLES, 16000)})


def test_segments_are_cut_where_kaldi_cuts_them(kaldi, tmp_path):
    soundfile.write("r.wav", SAMPLES, 16000)
    (tmp_path / "wav.scp").write_text("r r.wav\n")
    (tmp_path / "segments").write_text(
        "a r 0.01 0.23\nb r 0.12347 0.33333\nc r 0.3 -1\nd r 0.2 0.7\n"
    )
    kaldi("extract-segments", "scp:wav.scp", "segments", "ark:cut.ark")
    ours, theirs = ({u.key: u.load() for u in list_utterances(wavs)} for wavs in (".", "cut.ark"))
    np.testing.assert_equal(ours, theirs)
    assert np.array_equal(ours["a"][0], read_audio("r.wav")[0][160:3680])
