"""Archives and scp files: round trips, specifiers, pipes, origins and damage."""

import gzip
import struct
import tracemalloc
from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from support import ivc, refused

from ivc_tools.arrays import Posteriors
from ivc_tools.errors import IvcError
from ivc_tools.io.spool import Spool
from ivc_tools.io.tables import table as table_module
from ivc_tools.io.tables.table import open_table, write_table

MATRIX = np.arange(12, dtype=np.float32).reshape(4, 3)
TABLE = {"a": MATRIX, "b": MATRIX + 1, "c": MATRIX + 2}


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(wspecifier, table=TABLE, **options):
    with write_table(wspecifier, **options) as put:
        for key, record in table.items():
            put(key, record)


def read(rspecifier, kind=None, **options):
    with open_table(rspecifier, kind, **options) as table:
        return dict(table)


def assert_same(found, expected=TABLE):
    assert list(found) == list(expected)
    np.testing.assert_equal(found, expected)


KEYS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)
NUMBERS = st.floats(width=32, allow_nan=False, allow_infinity=False)
SIDES = st.integers(1, 12)
RECORDS = {
    "matrix": npst.arrays(np.float32, st.tuples(SIDES, SIDES), elements=NUMBERS),
    "vector": npst.arrays(np.float32, st.integers(0, 9), elements=NUMBERS),
    "posterior": st.tuples(st.integers(1, 4), st.integers(1, 4)).flatmap(
        lambda shape: st.builds(
            Posteriors,
            npst.arrays(np.int32, shape, elements=st.integers(0, 2**31 - 1)),
            npst.arrays(np.float32, shape, elements=st.floats(2**-100, 1, width=32)),
        )
    ),
}


@pytest.mark.parametrize("kind", RECORDS)
@given(data=st.data(), form=st.sampled_from(["ark", "ark,t"]))
def test_any_table_comes_back_exactly(kind, data, form):
    table = data.draw(st.dictionaries(KEYS, RECORDS[kind], max_size=3))
    write(f"{form},scp:t.ark,t.scp", table)
    assert_same(read("ark:t.ark", kind), table)
    with open_table("scp:t.scp", kind) as found:
        np.testing.assert_equal({key: found[key] for key in reversed(table)}, table)


@given(npst.arrays(np.float32, st.tuples(SIDES, SIDES), elements=st.floats(-1e6, 1e6, width=32)))
def test_compression_errs_by_a_small_part_of_the_range(matrix):
    write("t.ark", {"a": matrix}, compress=True)
    tolerance = np.ptp(matrix) / 100 + (1 + np.abs(matrix).max()) * 1e-4
    assert np.abs(read("t.ark")["a"] - matrix).max() <= tolerance


@pytest.mark.parametrize("once", [False, True])
@pytest.mark.parametrize(
    "rspecifier",
    ["t.ark", "t.scp", "ark,s,cs,o:t.ark", "t,ark:t.ark", "ark:cat t.ark |", "scp,p:cat t.scp|"],
)
def test_every_rspecifier_iterates_and_looks_up(rspecifier, once):
    write("ark,scp:t.ark,t.scp")
    assert_same(read(rspecifier, once=once))
    with open_table(rspecifier, once=once) as table:
        assert_same({key: table[key] for key in "cab"}, {key: TABLE[key] for key in "cab"})
        with pytest.raises(IvcError, match="has no key 'z'"):
            table["z"]


def test_a_pipe_runs_once_for_many_passes(tmp_path):
    write("ark:| gzip -c > t.gz")
    assert gzip.decompress((tmp_path / "t.gz").read_bytes()).startswith(b"a \0BFM ")
    with open_table("ark:echo >> runs; gunzip -c t.gz |") as table:
        pairs = [(a, b) for a, _ in table for b, _ in table]
    assert len(pairs) == 9
    assert (tmp_path / "runs").read_text() == "\n"


def test_scp_values_are_files_offsets_ranges_and_commands(tmp_path):
    write("t.ark")
    (tmp_path / "one matrix").write_text("[\n 1 2\n 3 4 ]\n")
    (tmp_path / "t.scp").write_bytes(
        b"\xef\xbb\xbfz one matrix\r\n\r\ny\tcat 'one matrix' |\r\n"
        b"x t.ark:2[1:2]\nw t.ark:2[:,2:2]\nv t.ark:2[2:5,0:1]"
    )
    small = [[1, 2], [3, 4]]
    expected = {"z": small, "y": small, "x": MATRIX[1:3], "w": MATRIX[:, 2:], "v": MATRIX[2:, :2]}
    assert_same(read("t.scp", "matrix"), expected)
    (tmp_path / "t.scp").write_text("x t.ark:2[0:1,0:3]")
    with pytest.raises(IvcError, match=r"key 'x'.*not within 4 x 3"):
        read("t.scp")


@pytest.mark.parametrize("order", ["abc", "ac", "cab", "aab"])
def test_a_large_table_is_looked_up_in_any_order(monkeypatch, order):
    monkeypatch.setattr(table_module, "HELD_WHOLE_BYTES", 0)
    write("t.ark")
    with open_table("t.ark") as table:
        np.testing.assert_equal([table[key] for key in order], [TABLE[key] for key in order])


def test_a_sorted_table_streams_in_constant_memory():
    write("t.ark", {f"{n:04000}": MATRIX for n in range(1500)})  # 6 MB of keys
    tracemalloc.start()
    with open_table("t.ark") as table:
        assert all(table[key].shape == matrix.shape for key, matrix in table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 << 20


def test_the_name_of_a_file_is_never_run(tmp_path):
    write("t.ark")
    (tmp_path / "t.ark").rename("touch ran |")
    assert_same(read("touch ran |"))
    assert not (tmp_path / "ran").exists()


def test_standard_input_and_output(tmp_path):
    write("t.ark")
    as_text = ivc("copy-table", "ark:-", "ark,t:-", input=(tmp_path / "t.ark").read_bytes())
    assert as_text.stdout.startswith(b"a  [\n  0.0 1.0 2.0 \n")
    assert as_text.stderr == "copied 3 records\n"  # and no banner
    back = ivc("copy-table", "ark:/dev/stdin", "ark:/dev/stdout", input=as_text.stdout)
    assert back.stdout == (tmp_path / "t.ark").read_bytes()


def test_the_origin_follows_a_table_until_another_program_rewrites_it(tmp_path):
    origin = {"extractor": "abc"}
    write("ark,scp:1.ark,1.scp", {"a": MATRIX}, origin=origin)
    write("ark,scp:2.ark,2.scp", {"b": MATRIX}, origin=origin)
    ivc("copy-table", "scp:cat 1.scp 2.scp |", "ark:all.ark")
    assert open_table("all.ark").origin == origin
    write("ark,scp:2.ark,2.scp", {"b": MATRIX}, origin={"extractor": "xyz"})
    with pytest.raises(IvcError, match=r"1\.ark has extractor 'abc', but 2\.ark has 'xyz'"):
        _ = open_table("scp:cat 1.scp 2.scp |").origin
    write("ark:| cat > 2.ark", {"b": MATRIX + 1})
    assert (tmp_path / "2.ark.origin").exists()
    assert open_table("2.scp").origin == open_table("scp:cat 1.scp 2.scp |").origin == {}


def header(token, *sizes):
    return b"a \0B" + token + b"".join(struct.pack("<bi", 4, size) for size in sizes)


DAMAGED = {
    "duplicate key 'a'": b"a [ 1 ]\nb [ 1 ]\na [ 1 ]\n",
    "duplicate key 'b'": b"b [ 1 ]\nb [ 1 ]\n",
    "key 'a': holds NaN": b"a [ 1 nan ]\n",
    "key 'a': truncated, 1599999996 bytes short": header(b"FM ", 20000, 20000) + bytes(4),
    "key 'a': the header is damaged or claims over 2 GB": header(b"FM ", 2**31 - 1, 2**31 - 1),
    "key 'a': the header gives a negative size": header(b"FV ", -1),
    "key 'a': the matrix has rows of different lengths": b"a [\n 1 2\n 3 ]\n",
    "key 'a': not a Kaldi matrix": b"a t.ark:2\n",
    "not a Kaldi archive": bytes(100),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_a_damaged_archive_is_refused_and_leaves_the_old_output(tmp_path, message):
    (tmp_path / "bad.ark").write_bytes(DAMAGED[message])
    (tmp_path / "out.ark").write_text("old [ 1 ]\n")
    line = refused("copy-table", "ark:bad.ark", "ark,scp:out.ark,out.scp")
    assert "bad.ark" in line
    assert message in line
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.ark", "out.ark"]
    assert (tmp_path / "out.ark").read_text() == "old [ 1 ]\n"


@pytest.mark.parametrize("form", ["ark", "ark,t"])
@pytest.mark.parametrize("record", [MATRIX, MATRIX[0], Posteriors(np.eye(2, dtype=int), np.eye(2))])
def test_a_record_cut_anywhere_is_refused(tmp_path, form, record):
    write(f"{form}:t.ark", {"key": record}, compress=True)
    whole = (tmp_path / "t.ark").read_bytes()
    for size in range(1, len(whole) - whole.endswith(b"]\n")):
        (tmp_path / "t.ark").write_bytes(whole[:size])
        with pytest.raises(IvcError):
            read("t.ark", "posterior" if isinstance(record, Posteriors) else None)


@pytest.mark.parametrize("form", ["ark", "ark,t"])
def test_a_table_of_the_wrong_kind_is_refused(form):
    write(f"{form}:t.ark", {"a": MATRIX[0]})
    with pytest.raises(IvcError, match="key 'a': is a vector, not a matrix"):
        read("t.ark", "matrix")


def test_p_skips_bad_entries_and_says_so(tmp_path, capsys):
    write("t.ark")
    (tmp_path / "t.scp").write_text("a t.ark:2\nb missing.ark:2\nc false |\n")
    assert list(read("scp,p:t.scp")) == ["a"]
    (tmp_path / "cut.ark").write_bytes((tmp_path / "t.ark").read_bytes()[:-1])
    assert list(read("ark,p:cut.ark")) == ["a", "b"]
    assert capsys.readouterr().err.count("skipping") == 3


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("ark:cat t.ark; exit 3 |", "out.ark"),
        ("ark:(head -c 9 t.ark; exit 3) | cat |", "out.ark"),
        ("t.ark", "ark:| cat > /dev/null; exit 3"),
    ],
)
def test_a_failed_pipe_fails_the_command(tmp_path, source, target):
    write("t.ark")
    assert "failed with status 3" in refused("copy-table", source, target)
    assert not (tmp_path / "out.ark").exists()


@pytest.mark.parametrize(
    ("wspecifier", "table", "message"),
    [
        ("scp:t.scp", TABLE, "needs an archive"),
        ("ark,scp:-,t.scp", TABLE, "cannot point into a pipe"),
        ("ark,x:t.ark", TABLE, "'x' is not an option"),
        ("t.ark", {"two words": MATRIX}, "cannot be a key"),
        ("t.ark", {"a": MATRIX, "b": MATRIX + np.inf}, "key 'b': holds NaN or infinity"),
    ],
)
def test_what_cannot_be_written_leaves_nothing(tmp_path, wspecifier, table, message):
    with pytest.raises(IvcError, match=message):
        write(wspecifier, table)
    assert not any(tmp_path.iterdir())


def test_a_spool_computes_once_even_if_a_pass_stops_early():
    numbers = count()
    items = ((MATRIX.T + next(numbers), np.zeros((0, 2), int)) for _ in range(3))
    with Spool(items) as spool:
        next(iter(spool))
        for _ in range(2):
            np.testing.assert_equal(
                list(spool), [(MATRIX.T + n, np.zeros((0, 2))) for n in range(3)]
            )
    assert next(numbers) == 3
