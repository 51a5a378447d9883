"""The file format of models, statistics, voices and mappings, and what `ivc info` says of files."""

import pickle
import tracemalloc
from dataclasses import asdict, dataclass, replace

import numpy as np
import pytest
from support import ivc

from ivc_tools.arrays import Floats, Ints
from ivc_tools.errors import IvcError
from ivc_tools.io.audio.encoding import write_audio
from ivc_tools.io.description import describe
from ivc_tools.io.models.kaldi_models import write_kaldi_model
from ivc_tools.io.models.stored import load, peek_kind, save
from ivc_tools.io.tables.table import write_table
from ivc_tools.models.plda import Plda
from ivc_tools.models.ubm import Ubm


@dataclass(frozen=True)
class Part:
    counts: Ints


@dataclass(frozen=True)
class Other:
    name: str


@dataclass(frozen=True)
class Thing:
    values: Floats
    parts: tuple[Other | Part, ...] = (Part(np.arange(3)), Other("é"))
    pair: tuple[float, bool] = (0.1, True)
    absent: Floats | None = None
    size: int = 2

    def __post_init__(self):
        if self.size < 0:
            raise IvcError("the size is negative")


THING = Thing(np.arange(6, dtype=np.float32).reshape(2, 3).T)


def test_a_dataclass_comes_back_and_saves_to_the_same_bytes(tmp_path):
    save(tmp_path / "a", THING)
    loaded = load(tmp_path / "a", Thing)
    np.testing.assert_equal(asdict(loaded), asdict(THING))
    assert (loaded.values.dtype, peek_kind(tmp_path / "a")) == (np.float32, "Thing")
    save(tmp_path / "b", loaded)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.replace(b"Thing", b"Ubm"), "is of kind Ubm, but Thing is needed"),
        (lambda data: data.replace(b'"version": ', b'"version": 9'), "upgrade ivc-tools"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:40], "truncated"),
        (lambda data: data.replace(b"[3, 2]", b"[3, 2000000000000]"), "take 24000000000024 bytes"),
        (lambda data: data.replace(b"<i8", b"|O8"), "damaged"),
        (lambda data: data.replace(b'"size": 2', b'"size": "2"'), "damaged"),
        (lambda data: data.replace(b'"size": 2', b'"size": -2'), "the size is negative"),
        (lambda data: data.replace(b"\0\0\x80\x3f", b"\0\0\xc0\x7f"), "'values' holds NaN"),
        (lambda data: pickle.dumps({}), "not an ivc-tools file"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, damage, message):
    save(path := tmp_path / "thing.mdl", THING)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(IvcError, match=f"thing.mdl: .*{message}"):
        load(path, Thing)


def test_nan_is_never_saved(tmp_path):
    with pytest.raises(IvcError, match="'pair' holds NaN"):
        save(tmp_path / "a", replace(THING, pair=(np.nan, True)))
    assert not any(tmp_path.iterdir())


def test_large_arrays_are_not_copied(tmp_path):
    thing = Thing(np.ones(1 << 22, np.float32))
    tracemalloc.start()
    save(tmp_path / "a", thing)
    saving = tracemalloc.get_traced_memory()[1]
    load(tmp_path / "a", Thing)
    loading = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert saving < 0.1 * thing.values.nbytes
    assert loading < 1.1 * thing.values.nbytes


def test_info_describes_every_kind_of_file(tmp_path):
    def facts(name):
        return dict(describe(str(tmp_path / name))).items()

    ubm = Ubm(np.array([0.5, 0.5]), np.ones((2, 3)), np.ones((2, 3)))
    save(tmp_path / "ubm", ubm)
    assert {"Gaussians": 2, "feature dimension": 3, "fingerprint": ubm.id}.items() <= facts("ubm")
    with (tmp_path / "plda").open("wb") as file:
        write_kaldi_model(file, Plda(np.ones(2), np.ones((2, 1)), np.eye(2)), binary=True)
    assert {"kind": "Kaldi Plda", "i-vector dimension": 2}.items() <= facts("plda")
    save(tmp_path / "thing", THING)
    assert {"kind": "Thing", "values": "float32 [3, 2]", "size": 2}.items() <= facts("thing")
    write_audio(tmp_path / "a.flac", [np.full(4000, 0.5)], 8000)
    assert {"rate": "8000 Hz", "peak": "-6.0 dB of full scale"}.items() <= facts("a.flac")
    assert {"utterances": 1}.items() <= facts(".")
    (tmp_path / "utt2spk").write_text("a s\nb s\n")
    assert {"kind": "text table", "keys": 2}.items() <= facts("utt2spk")
    with write_table(f"{tmp_path}/t.ark", {"front_end": "--dither=0"}) as write:
        write("a", np.ones((5, 3)))
    lines = [line.split() for line in ivc("info", f"ark:{tmp_path}/t.ark").stdout.splitlines()]
    assert [b"frames", b"5"] in lines
    assert [b"front", b"end", b"--dither=0"] in lines
