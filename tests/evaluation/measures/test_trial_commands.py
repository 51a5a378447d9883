"""score-trials and measure-eer, against Kaldi and on files as users save them."""

import numpy as np
import pytest
from planted import draw_speakers, planted_plda
from support import ivc, refused

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.measures.detection import Detection
from ivc_tools.io.models.stored import save
from ivc_tools.io.tables import trials
from ivc_tools.io.tables.table import write_table

SPEAKERS = range(12)
SCORE = "score-trials", "plda.mdl", "spk2utt", "ark:iv.ark"


@pytest.fixture
def work(tmp_path, monkeypatch):
    """Speaker n enrolls on its first 1 + n % 3 utterances, and is tested on the fourth."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    plda = planted_plda(rng, 8, 3)
    save("plda.mdl", plda)
    with write_table("ark:iv.ark") as write:
        for s, own in enumerate(draw_speakers(rng, plda, [4] * len(SPEAKERS))):
            for n, ivector in enumerate(own):
                write(f"s{s}-{n}", ivector.astype(np.float32))
    groups = (f"s{s} {' '.join(f's{s}-{n}' for n in range(1 + s % 3))}\n" for s in SPEAKERS)
    (tmp_path / "spk2utt").write_text("".join(groups))
    lines = (f"s{s} s{t}-3 {'non' * (s != t)}target\n" for s in SPEAKERS for t in SPEAKERS)
    (tmp_path / "trials").write_text("".join(lines))
    return tmp_path


def printed(done):
    return {name: float(value) for name, value in map(bytes.split, done.stdout.splitlines())}


@pytest.mark.parametrize("normalize", ["false", "true"])
def test_scores_equal_kaldis(work, kaldi, normalize):
    """Kaldi normalises a speaker's mean and we each i-vector: alike for one utterance."""
    ivc("export-kaldi", "plda.mdl", "plda")
    kaldi("ivector-mean", "ark:spk2utt", "ark:iv.ark", "ark:means.ark", "ark:counts.ark")
    option = f"--normalize-length={normalize}"
    theirs = kaldi(
        *("ivector-plda-scoring", option, "--num-utts=ark:counts.ark", "plda"),
        *("ark:means.ark", "ark:iv.ark", "cut -d' ' -f1,2 trials |", "-"),
    )
    ours = ivc(*SCORE, option, "--extra-variance=0", "trials", "-").stdout
    theirs, ours = (np.array(text.split()).reshape(12, 12, 3) for text in (theirs, ours))
    assert (ours[..., :2] == theirs[..., :2]).all()
    alike = np.s_[:: 3 if normalize == "true" else 1, :, 2]
    np.testing.assert_allclose(ours[alike].astype(float), theirs[alike].astype(float), atol=2e-3)


@pytest.mark.parametrize(
    ("targets", "others", "digits"), [(50, 700, 6), (333, 91, 6), (200, 999, 1)]
)
def test_eer_equals_compute_eer(tmp_path, kaldi, targets, others, digits):
    rng = np.random.default_rng(targets)
    lines = [f"{score:.{digits}f} target\n" for score in rng.normal(2, 1, targets)]
    lines += [f"{score:.{digits}f} nontarget\n" for score in rng.normal(0, 1, others)]
    (tmp_path / "scores").write_text("".join(lines))
    ours = printed(ivc("measure-eer", tmp_path / "scores"))[b"eer_percent"]
    assert ours == pytest.approx(float(kaldi("compute-eer", tmp_path / "scores")), rel=1e-3)


def test_min_dcf_is_the_least_cost_over_all_thresholds():
    rng = np.random.default_rng(0)
    is_target = rng.random(400) < 0.2
    scores = np.round(rng.normal(2 * is_target), 1)
    costs = [
        10 * 0.05 * np.mean(scores[is_target] < at) + 0.95 * np.mean(scores[~is_target] >= at)
        for at in np.arange(-9.05, 9, 0.1)
    ]
    assert Detection(scores, is_target).min_dcf(0.05, 10) == pytest.approx(min(costs) / 0.5)


@pytest.mark.parametrize(("scores", "eer"), [([2.0, 3, 0, 1], 0), ([0.0, 1, 2, 3], 1)])
def test_eer_at_its_extremes(scores, eer):
    assert Detection(np.array(scores), np.arange(4) < 2).equal_error[0] == eer


def test_scores_meet_their_labels_in_any_order_and_are_drawn(work):
    ivc(*SCORE, "trials", "scores")
    lines = (work / "scores").read_text().splitlines()
    labels = (work / "trials").read_text().split()[2::3]
    joined = "".join(f"{a.split()[2]} {b}\n" for a, b in zip(lines, labels, strict=True))
    (work / "scores").write_text("\n".join(sorted(lines, reverse=True)))
    result = printed(ivc("measure-eer", "--det-plot", "det.png", "scores", "trials"))
    assert result == printed(ivc("measure-eer", "-", input=joined.encode()))
    assert result[b"eer_percent"] < 30
    assert (work / "det.png").read_bytes().startswith(b"\x89PNG")


def scored(path, text):
    path.write_bytes(text.encode())
    lines = trials.score_lines(str(path), ["a", "é"], ["x", "y"], lambda s, t: 10.0 * s + t)
    return b"".join(lines).decode()


@pytest.mark.parametrize("block_bytes", [1, 9, 1000])
@pytest.mark.parametrize(
    "text",
    [
        "a x\na y\né x\n",
        "\ufeffa x\r\na y\r\né x\r\n",
        "\n a\tx \n\n\na   y\né x",
        "a x target\na y\né x nontarget\n",
    ],
)
def test_resaved_trial_lists_read_alike(tmp_path, monkeypatch, text, block_bytes):
    monkeypatch.setattr(trials, "BLOCK_BYTES", block_bytes)
    assert scored(tmp_path / "trials", text) == "a x 0.0000\na y 1.0000\né x 10.0000\n"


@pytest.mark.parametrize("block_bytes", [5, 1000])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a x\na y\na\nx a y\n", ":3: has 1 columns"),
        ("a x\n\na y\nb x\n", ":4: 'b' is not enrolled"),
        ("a x\na y\na x\na z\n", ":4: 'z' has no i-vector"),
        ("a x\na \0 y\n", ":2: holds a control character"),
        ("\n\n", "is empty"),
    ],
)
def test_a_fault_is_reported_at_its_line(tmp_path, monkeypatch, text, message, block_bytes):
    monkeypatch.setattr(trials, "BLOCK_BYTES", block_bytes)
    with pytest.raises(IvcError, match=message):
        scored(tmp_path / "trials", text)


def test_a_late_fault_leaves_no_scores(work):
    (work / "trials").write_text("s0 s1-3\n" * 50_000 + "s0 nobody\n")
    assert "trials:50001: 'nobody'" in refused(*SCORE, "trials", "scores")
    assert not list(work.glob("*scores*"))


@pytest.mark.parametrize(
    ("scores", "labels", "message"),
    [
        ("a x 1\na y nan\n", "a x target\na y nontarget\n", "scores:2: 'nan' is no finite"),
        ("a x 1\n", "a x target\na y nontarget\n", "trials:2: 'a y' is not in scores"),
        ("a x 1\na x 2\n", "a x target\n", "scores:2: a second score"),
        ("a x 1\n", "a x yes\n", "trials:1: 'yes' is no label"),
        ("a x 1\n", "a x target\n", "trials: has no nontarget trial"),
    ],
)
def test_measure_eer_refusals(tmp_path, scores, labels, message):
    (tmp_path / "scores").write_text(scores)
    (tmp_path / "trials").write_text(labels)
    assert message in refused("measure-eer", "scores", "trials", cwd=tmp_path)
