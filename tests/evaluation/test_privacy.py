"""The three attackers, on planted embeddings."""

import numpy as np
import pytest
from scipy.stats import norm
from voices import synthetic_speaker

from ivc_tools.errors import IvcError
from ivc_tools.evaluation.scoring import privacy, table
from ivc_tools.evaluation.scoring.analysis import Cache
from ivc_tools.evaluation.scoring.scorer import Settings
from ivc_tools.evaluation.study import INPUT, read_privacy_study


def rate(trials):
    return privacy.equal_error_rate(np.concatenate(trials))


def test_the_rate_is_that_of_a_planted_gaussian_model():
    rng, size, share = np.random.default_rng(0), 400, 0.1
    voices = rng.normal(size=(300, 1, size))
    tried = share * voices + np.sqrt(1 - share**2) * rng.normal(size=(300, 8, size))
    trials = privacy.score_trials([*voices.repeat(8, axis=1)], [*tried])
    assert rate(trials) == pytest.approx(norm.cdf(-share * np.sqrt(size) / 2), abs=0.02)


def test_only_the_adapted_attacker_sees_through_a_disguise_of_few_dimensions():
    rng = np.random.default_rng(1)
    disguises = 3 * rng.normal(size=(31, 8, 3)) @ rng.normal(size=(3, 200))
    speakers = [*(rng.normal(size=(31, 1, 200)) + disguises)]
    assert rate(privacy.score_trials(speakers, speakers)) > 0.4
    assert rate(privacy.adapted_trials(speakers)) < 0.15


def test_a_system_that_moves_everyone_alike_fools_only_the_ignorant(tmp_path, monkeypatch):
    """The stand-in for an encoder reads the speaker, and the system, from a recording's length."""
    for number in range(6):
        for name, extra in ("in", 0), ("out", 0.01):
            seconds = 0.5 + 0.02 * number + extra
            synthetic_speaker(tmp_path / name / f"s{number}", 100, count=2, seconds=seconds)
    points = np.random.default_rng(2).normal(size=(12, 50))
    monkeypatch.setattr(table, "has_extra", lambda: True)
    monkeypatch.setattr(
        privacy, "embedder", lambda _: lambda clip: points[round(len(clip.samples) / 160) - 50]
    )
    study = read_privacy_study({"out": f"{tmp_path}/out"}, f"{tmp_path}/in").with_baselines()
    settings = Settings(None, Cache(""), "ignorant,informed")
    rows = table.score_study(study, settings, table.PRIVACY_SCORERS).intervals
    assert rows[INPUT]["ignorant"].value == rows["out"]["informed"].value == 0
    assert rows["out"]["ignorant"].value > 0.3

    with pytest.raises(IvcError, match="has no speaker 's0'"):
        read_privacy_study({"out": f"{tmp_path}/out/s0"}, f"{tmp_path}/in")
