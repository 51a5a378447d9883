"""`ivc evaluate`, as far as it goes without outside models."""

import shutil

import numpy as np
import pytest
import soundfile
import soxr
from support import ivc, refused, tsv_rows
from voices import DEMO, utterance

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.pretrained.loading import Pretrained
from ivc_tools.evaluation.scoring import similarity, table
from ivc_tools.evaluation.scoring.analysis import Cache, Clip
from ivc_tools.evaluation.scoring.quality import normalise
from ivc_tools.evaluation.scoring.scorer import Settings
from ivc_tools.evaluation.sentences import by_name
from ivc_tools.evaluation.study import Places, read_study

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def write(path, samples, rate=16000):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate)


def test_a_row_a_system_and_a_row_a_file(tmp_path):
    for folder, f0 in {"me": 110, "her": 220, "half": 155.6, "=same": 220}.items():
        for n in (1, 2):
            write(tmp_path / folder / f"{n}.wav", utterance(f0)[1000 * n :])
    options = "--input=me --target=her --reference=her --baselines --per-file=files.tsv"
    measures = "--measures=mcd_db,log_f0_rmse,pitch_error_st,ltas_kl,plda_accepted"
    rows = tsv_rows(ivc("evaluate", *options.split(), measures, "half", "=same").stdout)
    assert [(row["system"], row["n"]) for row in rows] == [
        (name, 2) for name in ("(input)", "half", "'=same", "(reference)")
    ]
    assert [row["pitch_error_st"] for row in rows] == pytest.approx([12, 6, 0, 0], abs=0.2)
    octaves = [row["log_f0_rmse"] / np.log(2) for row in rows]
    assert octaves == pytest.approx([1, 0.5, 0, 0], abs=0.1)
    before, _, same, _ = rows
    assert (same["mcd_db"], same["mcd_db_high"], same["ltas_kl"]) == (0, 0, 0)
    assert same["plda_accepted"] == 1
    files = [row["mcd_db"] for row in tsv_rows((tmp_path / "files.tsv").read_text())]
    assert len(files) == 8
    assert before["mcd_db"] == pytest.approx(np.mean(files[:2]), rel=1e-4)
    assert [before["mcd_db_low"], before["mcd_db_high"]] == sorted(files[:2])


def test_a_systems_rate_and_level_leave_its_distortion_alone(tmp_path):
    his, hers = (
        soxr.resample(*soundfile.read(DEMO / f"test/{voice}/31.flac"), 32000)[:48000]
        for voice in ("john", "cori")
    )
    hiss = np.random.default_rng(0).normal(0, 0.002, (2, 24000))  # which fills the band to 8 kHz
    write(tmp_path / "hers.wav", hers[::2] / 2 + hiss[0])
    write(tmp_path / "a.wav", his := his[::2] / 2 + hiss[1])
    write(tmp_path / "b.flac", soxr.resample(his, 16000, 44100) / 2, 44100)
    options = "--input=a.wav --target=hers.wav --reference=hers.wav --measures=mcd_db"
    plain, resampled = tsv_rows(ivc("evaluate", *options.split(), "a.wav", "b.flac").stdout)
    assert resampled["mcd_db"] == pytest.approx(plain["mcd_db"], abs=0.1)
    (other,) = tsv_rows(ivc("measure-distortion", "b.flac", "hers.wav").stdout)
    assert other["mcd_db"] == pytest.approx(resampled["mcd_db"], abs=0.01)


def test_a_score_that_a_file_lacks_is_counted_and_named(tmp_path):
    for folder, second in {"me": utterance(120), "out": np.zeros(50)}.items():
        write(tmp_path / folder / "1.wav", utterance(120))
        write(tmp_path / folder / "2.wav", second)
    options = "--input=me --target=me --measures=ltas_kl,plda_accepted"
    done = ivc("evaluate", *options.split(), "out")
    assert tsv_rows(done.stdout)[0]["plda_accepted"] == 0.5
    assert "out: 1 of 2 recordings lack a score" in done.stderr
    assert "'2', with no ltas_kl" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--input=me me", "give --input, --target and"),
        ("--input=me --target=me --measures=mcd_db me", "give no 'mcd_db'; choose from"),
        ("--input=me --target=quiet.wav --measures=ltas_kl me", "'target' is silent"),
        ("--input=me --target=me --measures=ltas_kl --per-file=new bad", "1.wav"),
        ("--input=me --target=me --per-file=quiet.wav me", "is not a TSV file"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    write(tmp_path / "me/1.wav", utterance(120)[:8000])
    write(tmp_path / "quiet.wav", np.zeros(8000))
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/1.wav").write_text("no audio")
    assert message in refused("evaluate", *arguments.split())
    assert not (tmp_path / "new").exists()


def test_the_cache_goes_by_content_and_outlives_damage(tmp_path, capsys):
    write(tmp_path / "a.wav", utterance(120))
    write(tmp_path / "c.wav", utterance(130))
    shutil.copy("a.wav", "b.wav")
    calls = []

    def analyse(name, identity="one"):
        (recording,) = by_name(name).values()
        analysis = Cache("cache").analysis(identity, lambda _: calls.append(name) or [name])
        return analysis(Clip(recording)).tolist()

    assert analyse("a.wav") == analyse("b.wav") == ["a.wav"]
    (entry,) = (tmp_path / "cache").glob("*/*")
    assert entry.parent.stat().st_mode & 0o077 == 0
    entry.write_bytes(entry.read_bytes()[:-3])
    assert [analyse("b.wav"), analyse("c.wav"), analyse("a.wav", "two")] == [[x] for x in calls[1:]]
    assert len(calls) == 4

    shutil.rmtree("cache")
    (tmp_path / "cache").touch()
    assert analyse("c.wav") == ["c.wav"]
    assert "nothing is cached" in capsys.readouterr().err


def test_no_piece_of_a_long_recording_is_too_short_for_a_network(tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.1, 30 * 16000 + 1)
    samples[-5800:-4000] = 0
    write(tmp_path / "a.wav", samples)
    (recording,) = by_name("a.wav").values()
    assert len(Clip(recording).pieces[1]) == 8000


def test_speaker_scores_of_planted_embeddings(tmp_path, monkeypatch):
    """A file is one second and some samples long, and those give its angle in degrees."""

    def embed(samples):
        angle = np.radians(len(samples) - 16000)
        return 3 * np.array([np.cos(angle), np.sin(angle)])

    monkeypatch.setattr(similarity, "encoder", lambda _: Pretrained("planted", "", lambda: embed))
    monkeypatch.setattr(table, "has_extra", lambda: True)
    angles = {
        "all/me": [0, 10, 20, 30],
        "all/her": [80, 85, 95, 100],
        "all/other": [140, 150],
        "good/me-her": [90, 90, 90, 90],
        "mixed/me-her": [90, 90, 125, 40],
        "poor/me_her": [15, 15, 15, 15],
    }
    for folder, own in angles.items():
        for n, angle in enumerate(own):
            write(tmp_path / folder / f"{n}.wav", np.resize([0.1, -0.1], 16000 + angle))
    (tmp_path / "pairs").write_text("me her\n")
    places = Places({name: name for name in ("good", "mixed", "poor")}, "all", "all", pairs="pairs")
    settings = Settings(None, Cache(""), "target_sim,source_sim,target_id,eer")
    found = table.score_study(read_study(places), settings).intervals
    values = {name: [each.value for each in own.values()] for name, own in found.items()}
    cosine = lambda *degrees: np.cos(np.radians(degrees)).mean()  # noqa: E731
    assert values["good"] == pytest.approx([1, cosine(75), 1, 1])
    assert values["mixed"] == pytest.approx(
        [cosine(0, 0, 35, 50), cosine(75, 75, 110, 25), 0.5, 0.5]
    )
    assert values["poor"] == pytest.approx([cosine(75), 1, 0, 0])

    monkeypatch.setattr(table, "has_extra", lambda: False)
    with pytest.raises(IvcError, match=r"ivc-tools\[evaluate\]"):
        table.score_study(read_study(places), settings)


def test_case_and_punctuation_are_not_errors():
    assert normalise(" ¿Qué  TAL? It’s late.") == "qué tal it's late"
    assert normalise("你好，世界。") == "你好世界"
