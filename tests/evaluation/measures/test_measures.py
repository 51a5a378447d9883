"""D / C, the LTAS divergence, mel-cepstral distortion and log-F0 error."""

import numpy as np
import pytest
import soundfile
import soxr
from planted import naive_divergence, planted_extractor, planted_ubm
from scipy.signal import firwin, lfilter
from support import ivc, refused
from voices import DEMO, utterance

from ivc_tools.evaluation.imports import import_with_stand_in
from ivc_tools.evaluation.measures.distortion import align, analyse, compare
from ivc_tools.evaluation.tsv import format_tsv
from ivc_tools.io.audio.decoding import read_audio
from ivc_tools.io.models.stored import save
from ivc_tools.io.tables.table import write_table


def rows(done):
    return [line.split("\t") for line in done.stdout.decode().splitlines()[1:]]


@pytest.mark.parametrize("full", [False, True])
def test_divergence_is_the_papers_sum_over_gaussians(tmp_path, monkeypatch, full):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    extractor = planted_extractor(rng, planted_ubm(rng, full=full))
    ivectors = dict(zip("abc", rng.normal(size=(3, extractor.dim)), strict=True))
    save("extractor.mdl", extractor)
    with write_table("ark:iv.ark") as write:
        for key, ivector in ivectors.items():
            write(key, ivector)
    (tmp_path / "pairs").write_text("a b\nb c\n")
    done = ivc("measure-divergence", "--pairs=pairs", "extractor.mdl", "ark:iv.ark", "ark:iv.ark")
    exact = {a: naive_divergence(extractor, ivectors[a], ivectors[b]) for a, b in ("ab", "bc")}
    assert {key: float(value) for key, value in rows(done)} == pytest.approx(exact, rel=1e-4)


def test_ltas_divergence_of_two_tones_is_that_of_their_shares(tmp_path):
    low, high = np.sin(2 * np.pi * np.outer([1000, 4000], np.arange(32000)) / 16000)
    for name, share in (("other", 0.5), ("target", 0.9)):
        tones = np.sqrt(share) * low + np.sqrt(1 - share) * high
        soundfile.write(tmp_path / f"{name}.wav", share * tones / 2, 16000)
    done = ivc("measure-ltas", "other.wav", "target.wav", cwd=tmp_path)
    exact = 0.9 * np.log(0.9 / 0.5) + 0.1 * np.log(0.1 / 0.5)
    assert float(done.stdout) == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(("height", "width"), [(1, 1), (1, 5), (6, 1), (23, 31), (40, 17)])
def test_dtw_finds_the_cheapest_path(height, width):
    first, second = np.split(np.random.default_rng(0).normal(size=(height + width, 3)), [height])
    costs = np.linalg.norm(first[:, None] - second, axis=2)
    best = np.full((height + 1, width + 1), np.inf)
    best[0, 0] = 0
    for i, j in np.ndindex(height, width):
        best[i + 1, j + 1] = costs[i, j] + min(best[i, j], best[i, j + 1], best[i + 1, j])
    path = align(first, second)
    assert costs[path].sum() == pytest.approx(best[-1, -1])
    assert set(np.diff(path).ravel()) <= {0, 1}


def frequency_transform(cepstra, order=24, alpha=0.41):
    """Oppenheim and Johnson's recursion, from [T, N] cepstra to mel-cepstra without c0."""
    warped = np.zeros((order + 1, len(cepstra)))
    for column in cepstra.T[::-1]:
        old = warped.copy()
        warped[0] = column + alpha * old[0]
        warped[1] = (1 - alpha**2) * old[0] + alpha * old[1]
        for m in range(2, order + 1):
            warped[m] = old[m - 1] + alpha * (old[m] - warped[m - 1])
    return warped[1:].T


def test_mcd_of_a_known_filter_is_that_of_its_mel_cepstrum():
    """ln |1 / (1 − a z⁻¹)| has the cepstrum aⁿ / n."""
    samples, n = utterance(120), np.arange(1, 60)
    cepstrum = frequency_transform(np.append(0, 0.3**n / n)[None])
    exact = 10 / np.log(10) * np.sqrt(2 * np.sum(cepstrum**2))
    filtered = lfilter([0.01], [1, -0.3], samples)
    mcd, pitch_error, _ = compare(analyse(samples, 16000), analyse(filtered, 16000))
    assert mcd == pytest.approx(exact, rel=0.05)
    assert pitch_error < 0.01


def test_distortion_is_that_of_sprockets_steps_taken_one_by_one():
    world = import_with_stand_in("pyworld")

    def by_the_book(samples):
        filtered = lfilter(firwin(255, 70 / 8000, pass_zero=False), 1, 32768.0 * samples)
        f0, times = world.harvest(filtered, 16000, 40.0, 700.0, 5.0)
        spectra = world.cheaptrick(filtered, f0, times, 16000, fft_size=1024)
        power = np.hstack([spectra, spectra[:, 1:-1]]).mean(axis=1)
        speech = 10 * np.log10(power / power.mean()) > -20
        return frequency_transform(np.fft.irfft(np.log(spectra[speech]))[:, :512]), f0[speech]

    pair = [
        soxr.resample(*read_audio(DEMO / f"test/{voice}/31.flac"), 16000)[:32000]
        for voice in ("john", "cori")
    ]
    (first, first_f0), (second, second_f0) = map(by_the_book, pair)
    steps = list(zip(*align(first, second), strict=True))
    mcd = np.mean(
        [10 * np.log10(np.e) * np.sqrt(2 * sum((first[i] - second[j]) ** 2)) for i, j in steps]
    )
    a, b = np.array([(first_f0[i], second_f0[j]) for i, j in steps if first_f0[i] * second_f0[j]]).T
    exact = mcd, np.sqrt(np.mean(np.log(a / b) ** 2)), np.sqrt(np.mean((a - b) ** 2))
    assert compare(*(analyse(each, 16000) for each in pair)) == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize("length", [2, 79, 400])
def test_world_takes_a_scrap_of_sound(length):
    reading = analyse(np.random.default_rng(0).normal(size=length), 16000)
    assert compare(reading, reading).mcd_db == 0


def test_distortion_matches_names_and_finds_a_planted_pitch_ratio(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 8000)
    for folder, f0, pause in (("ours", 120, 0), ("theirs", 150, 5000)):
        (tmp_path / folder).mkdir()
        soundfile.write(tmp_path / folder / "a b.wav", np.pad(utterance(f0), pause), 16000)
        soundfile.write(tmp_path / folder / "hiss.flac", noise, 16000)
    voiced, hiss = rows(ivc("measure-distortion", "ours", "theirs", cwd=tmp_path))
    assert float(voiced[2]) == pytest.approx(np.log(150 / 120), abs=0.03)
    assert hiss == ["hiss", "0", ""]

    soundfile.write(tmp_path / "theirs/hiss.flac", 0 * noise, 16000)
    assert "'hiss': is silent" in refused("measure-distortion", "ours", "theirs", cwd=tmp_path)
    (tmp_path / "theirs/hiss.flac").unlink()
    assert "has no 'hiss'" in refused("measure-distortion", "ours", "theirs", cwd=tmp_path)


def test_names_stay_text_in_a_tsv():
    assert format_tsv([("=1+1", "a\tb\nc", '"x', -1.5, None)]) == "'=1+1\ta b c\t'\"x\t-1.5\t\n"
