import pytest

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.listening import read_answers, sum_up

SAVED = """\
listener\tsystem\tsentence\tquestion\tanswer
one\tours\t1\tnaturalness\t5
one\tours\t2\tnaturalness\t4
one\tours\t1\tsimilarity\t3
two\tours\t1\tnaturalness\t3
two\tours\t1\tsimilarity\t2
two\ttheirs\t1\tnaturalness\t1
"""


@pytest.mark.parametrize(
    "again",
    [
        SAVED,
        "\ufeff" + SAVED.replace("\t", ";").replace("\n", "\r\n") + ";;;;\r\n",
        SAVED.replace("\t", ",").replace("ours", '"ours"').replace("n", "N").replace("oNe", "one"),
        SAVED + "\n" + SAVED,
    ],
)
def test_answers_that_were_saved_twice_count_once_in_any_form(tmp_path, again):
    (tmp_path / "a.tsv").write_text("".join(SAVED.splitlines(keepends=True)[:3]))
    (tmp_path / "b.CSV").write_text(again)
    header, *rows = sum_up(read_answers([tmp_path]))
    ours, theirs = (dict(zip(header, row, strict=True)) for row in rows)
    names = "listeners", "answers", "naturalness", "naturalness_low", "similarity", "same"
    assert [ours[name] for name in names] == [2, 5, 4, 3, 2.5, 0.5]
    assert [theirs[name] for name in names] == [1, 1, 1, None, None, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no answers"),
        ("system\tn\tmos\n", "a.tsv:1: lacks the header"),
        (SAVED + "one\tours\t3\tsimilarity\t5", "a.tsv:8: the answer is '5'"),
        (SAVED + "one\tours\t3", "a.tsv:8: has no question"),
        (SAVED + "one\tours\t3\tloudness\t1", "a.tsv:8: the question is 'loudness'"),
        (SAVED + "one\tours\t1\tsimilarity\t4", "a.tsv:8: one gave this another answer"),
    ],
)
def test_refusals(tmp_path, text, message):
    (tmp_path / "a.tsv").write_text(text)
    with pytest.raises(IvcError, match=message):
        read_answers([tmp_path / "a.tsv"])
