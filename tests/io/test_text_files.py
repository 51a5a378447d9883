"""Text tables and option files, as editors save them."""

import pytest

from ivc_tools.errors import IvcError
from ivc_tools.io.options import read_options
from ivc_tools.io.text import read_fields, read_groups, read_map


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return str(tmp_path / "file")

    return save


def test_line_ends_marks_tabs_and_blank_lines_change_nothing(saved):
    path = saved("\ufeffz\t zoë \r\n\r \n  é-1 Åsa")
    for name in (path, f"ark:{path}", f"ark,t:cat {path} |"):
        assert read_map(name) == {"z": "zoë", "é-1": "Åsa"}
    assert read_groups(path) == {"z": ["zoë"], "é-1": ["Åsa"]}
    assert list(read_fields(path)) == [(1, ["z", "zoë"]), (4, ["é-1", "Åsa"])]


def test_option_files_have_comments(saved):
    path = saved("\ufeff# why\r\n--use-energy=false   # not c0\r\n\r\n\t--dither = 0\n--snip_edges")
    assert read_options(path) == ["--use-energy=false", "--dither=0", "--snip_edges"]


def test_an_option_may_have_quotes_and_lack_its_dashes(saved):
    path = saved("""--num-ceps="20" # it's "few"\nname = 'a #1 --b'\n--c=it's\n--d=""\n""")
    assert read_options(path) == ["--num-ceps=20", "--name=a #1 --b", "--c=it's", "--d="]


@pytest.mark.parametrize(
    ("reader", "text", "encoding", "message"),
    [
        (read_map, "a s\nb s\na t\n", "utf-8", "file:3: duplicate key 'a', as on line 1"),
        (read_map, "a s\nb\n", "utf-8", "file:2: nothing follows 'b'"),
        (read_map, "s a b\n", "utf-8", "file:1: 3 columns"),
        (read_map, "a s\n", "utf-16-le", "file:1: holds a control character"),
        (read_map, "a s\n", "utf-16", "file:1: not UTF-8"),
        (read_map, "a s\né s\n", "latin-1", "file:2: not UTF-8"),
        (read_groups, "s a b a\n", "utf-8", "file:1: 'a' is listed twice"),
        (read_options, "\nnum-ceps\n", "utf-8", "file:2: 'num-ceps' is not an option"),
        (read_options, "--num-ceps 13\n", "utf-8", "write one --name=value a line"),
        (read_options, "--dither=0 --num-ceps=13\n", "utf-8", "write one --name=value a line"),
    ],
)
def test_a_fault_is_named_with_its_line(saved, reader, text, encoding, message):
    with pytest.raises(IvcError, match=message):
        reader(saved(text, encoding))
