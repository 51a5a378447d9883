"""Models pass to and from real Kaldi, and give the same numbers on both sides."""

from dataclasses import replace

import numpy as np
import pytest
from support import ivc, refused

from ivc_tools.errors import IvcError
from ivc_tools.io.models.kaldi_models import read_kaldi_model, write_kaldi_model
from ivc_tools.io.models.stored import load, save
from ivc_tools.io.tables.table import open_table, write_table
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.plda import Plda
from ivc_tools.models.ubm import Ubm

GAUSSIANS, FEATURES, DIM = 8, 6, 5
BINARY = pytest.mark.parametrize("binary", ["--binary=true", "--binary=false"])


def stacked(rspecifier):
    with open_table(str(rspecifier)) as table:
        return np.array([record for _, record in table])


def assert_close(ours, theirs, tolerance=1e-3):
    """Each row, relative to its length."""
    assert ours.shape == theirs.shape
    errors = np.linalg.norm(ours - theirs, axis=1) / np.linalg.norm(theirs, axis=1)
    assert errors.max() < tolerance


def random_ubm(full):
    rng = np.random.default_rng(1)
    roots = rng.normal(size=(GAUSSIANS, FEATURES, 3 * FEATURES))
    covariances = roots @ roots.mT if full else (roots**2).sum(axis=2)
    means = 20 + 4 * rng.normal(size=(GAUSSIANS, FEATURES))
    return Ubm(rng.dirichlet(np.full(GAUSSIANS, 5)), means, covariances)


@pytest.fixture(scope="module")
def exp(kaldi, tmp_path_factory):
    """Features, and the UBM, posteriors, extractor, i-vectors and PLDA that Kaldi makes of them."""
    exp, rng = tmp_path_factory.mktemp("kaldi"), np.random.default_rng(0)
    centres, mixing = 20 + 4 * rng.normal(size=(GAUSSIANS, FEATURES)), rng.normal(size=(6, 6))
    groups = {f"s{s:02}": [f"s{s:02}-{u}" for u in range(4)] for s in range(12)}
    with write_table(f"ark:{exp}/feats") as write:
        for keys in groups.values():
            voice = rng.normal(size=centres.shape)
            for key in keys:
                means = (centres + voice)[rng.integers(GAUSSIANS, size=150)]
                write(key, (means + rng.normal(size=means.shape) @ mixing).astype(np.float32))
    (exp / "spk2utt").write_text("".join(f"{s} {' '.join(k)}\n" for s, k in groups.items()))
    (exp / "trials").write_text("".join(f"s00-0 {k}\n" for ks in groups.values() for k in ks))
    for line in [
        f"gmm-global-init-from-feats --num-gauss={GAUSSIANS} --num-iters=5 ark:feats dubm",
        "gmm-global-to-fgmm dubm ubm",
        f"gmm-global-get-post --n={GAUSSIANS} dubm ark:feats ark:post",
        f"ivector-extractor-init --ivector-dim={DIM} --use-weights=false ubm ie",
        *2
        * [
            "ivector-extractor-acc-stats ie ark:feats ark:post acc",
            "ivector-extractor-est ie acc ie",
        ],
        "ivector-extract ie ark:feats ark:post ark:ivectors",
        "ivector-compute-plda ark:spk2utt ark:ivectors plda",
    ]:
        kaldi(*line.split(), cwd=exp)
    return exp


def kaldi_scores(kaldi, exp, plda, ivectors):
    table = f"ark:{ivectors}"
    lines = kaldi(
        "ivector-plda-scoring", "--normalize-length=false", plda, table, table, exp / "trials", "-"
    )
    return np.array([float(line.split()[2]) for line in lines.splitlines()])


def naive_scores(plda, ivectors):
    """Of the first i-vector against each: the two as one Gaussian, against the two apart."""
    between = plda.loadings @ plda.loadings.T
    total = between + plda.residual
    pairs = np.hstack([np.tile(ivectors[0], (len(ivectors), 1)), ivectors]) - np.tile(plda.mean, 2)

    def log_density(shared):
        covariance = np.block([[total, shared], [shared, total]])
        distances = (pairs @ np.linalg.inv(covariance) * pairs).sum(axis=1)
        return -(distances + np.linalg.slogdet(covariance).logabsdet) / 2

    return log_density(between) - log_density(0 * between)


def log_likelihoods(ubm, exp):
    frames = stacked(exp / "feats")
    return np.array([np.concatenate([a.log_likelihoods for a in ubm.align(f)]) for f in frames])


@BINARY
@pytest.mark.parametrize("full", [False, True])
def test_an_imported_ubm_scores_frames_as_kaldi_does(kaldi, exp, tmp_path, full, binary):
    kaldi("gmm-global-to-fgmm" if full else "gmm-global-copy", binary, exp / "dubm", tmp_path / "k")
    ivc("import-kaldi", tmp_path / "k", tmp_path / "ours")
    kaldi("gmm-global-get-frame-likes", exp / "dubm", f"ark:{exp}/feats", f"ark:{tmp_path}/likes")
    ubm = load(tmp_path / "ours", Ubm)
    assert (ubm.full, ubm.front_end) == (full, None)
    assert_close(log_likelihoods(ubm, exp), stacked(tmp_path / "likes"), 1e-4)


@BINARY
def test_kaldi_scores_frames_with_an_exported_diagonal_ubm(kaldi, exp, tmp_path, binary):
    save(tmp_path / "ours", random_ubm(full=False))
    ivc("export-kaldi", binary, tmp_path / "ours", tmp_path / "k")
    kaldi("gmm-global-get-frame-likes", tmp_path / "k", f"ark:{exp}/feats", f"ark:{tmp_path}/likes")
    assert_close(log_likelihoods(random_ubm(full=False), exp), stacked(tmp_path / "likes"), 1e-4)


@BINARY
def test_kaldi_reads_an_exported_full_ubm(kaldi, tmp_path, binary):
    ubm = random_ubm(full=True)
    save(tmp_path / "ours", ubm)
    ivc("export-kaldi", binary, tmp_path / "ours", tmp_path / "k")
    kaldi("ivector-extractor-init", "--use-weights=false", tmp_path / "k", tmp_path / "ie")
    started = read_kaldi_model(tmp_path / "ie").ubm  # Kaldi starts it from the UBM
    assert np.allclose(started.means, ubm.means, rtol=1e-4)
    assert np.allclose(started.covariances, ubm.covariances, atol=1e-4)


@BINARY
def test_an_imported_extractor_gives_kaldis_ivectors(kaldi, exp, tmp_path, binary):
    kaldi("ivector-extractor-copy", binary, exp / "ie", tmp_path / "ie")
    ivc("import-kaldi", "--ubm", exp / "ubm", tmp_path / "ie", tmp_path / "ours")
    for posteriors in ([f"--posteriors=ark:{exp}/post"], []):
        ivc("extract-ivectors", *posteriors, tmp_path / "ours", exp / "feats", tmp_path / "iv")
        assert_close(stacked(tmp_path / "iv"), stacked(exp / "ivectors"))


@pytest.mark.parametrize(("full", "binary"), [(False, "--binary=true"), (True, "--binary=false")])
def test_kaldi_gives_our_ivectors_with_an_exported_extractor(kaldi, exp, tmp_path, full, binary):
    loadings = np.random.default_rng(2).normal(size=(GAUSSIANS, FEATURES, DIM))
    ours, feats, post = tmp_path / "ours", f"ark:{exp}/feats", f"ark:{exp}/post"
    save(ours, Extractor(random_ubm(full), loadings))
    ivc("export-kaldi", binary, "--ubm", tmp_path / "ubm", ours, tmp_path / "ie")
    kaldi("ivector-extract", tmp_path / "ie", feats, post, f"ark:{tmp_path}/theirs")
    ivc("extract-ivectors", "--posteriors", post, ours, feats, tmp_path / "iv")
    assert_close(np.pad(stacked(tmp_path / "iv"), ((0, 0), (1, 0))), stacked(tmp_path / "theirs"))
    assert np.allclose(read_kaldi_model(tmp_path / "ubm").means, random_ubm(full).means, rtol=1e-4)


@BINARY
def test_an_imported_plda_gives_kaldis_scores(kaldi, exp, tmp_path, binary):
    kaldi("ivector-copy-plda", binary, exp / "plda", tmp_path / "k")
    ivc("import-kaldi", tmp_path / "k", tmp_path / "ours")
    ours = naive_scores(load(tmp_path / "ours", Plda), stacked(exp / "ivectors"))
    assert np.allclose(ours, kaldi_scores(kaldi, exp, exp / "plda", exp / "ivectors"), 1e-3, 1e-3)


@pytest.mark.parametrize(("extra", "binary"), [(0, "--binary=true"), (1, "--binary=false")])
def test_kaldi_gives_our_scores_with_an_exported_plda(kaldi, exp, tmp_path, extra, binary):
    rng = np.random.default_rng(3)
    root = rng.normal(size=(DIM, 2 * DIM))
    plda = Plda(rng.normal(size=DIM), rng.normal(size=(DIM, 2)), root @ root.T)
    save(tmp_path / "ours", plda)
    ivc("export-kaldi", binary, f"--offset-dim={extra}", tmp_path / "ours", tmp_path / "k")
    with open_table(f"{exp}/ivectors") as table, write_table(f"{tmp_path}/iv") as write:
        for key, ivector in table:
            write(key, np.pad(ivector, (extra, 0)))
    theirs = kaldi_scores(kaldi, exp, tmp_path / "k", tmp_path / "iv")
    assert np.allclose(naive_scores(plda, stacked(exp / "ivectors")), theirs, 1e-4, 1e-4)


def test_extractors_that_cannot_be_exact_are_refused(kaldi, exp, tmp_path):
    kaldi("ivector-extractor-init", "--use-weights=true", exp / "ubm", tmp_path / "ie")
    out = tmp_path / "out"
    assert "--use-weights=false" in refused(
        "import-kaldi", "--ubm", exp / "ubm", tmp_path / "ie", out
    )
    assert "--ubm=final.ubm" in refused("import-kaldi", exp / "ie", out)
    assert "not a Kaldi model" in refused("import-kaldi", exp / "feats", out)
    assert not out.exists()


def test_only_a_declared_front_end_allows_conversion(tmp_path):
    theirs, ours, conf = tmp_path / "dubm", tmp_path / "ours", tmp_path / "mfcc.conf"
    with theirs.open("wb") as file:
        write_kaldi_model(file, random_ubm(full=False), binary=True)
    ivc("import-kaldi", theirs, ours)
    with pytest.raises(IvcError, match="import-kaldi --mfcc-config"):
        load(ours, Ubm).declared_front_end()
    conf.write_text("--num-ceps=2  # and two orders of deltas\n")
    assert "deltas" in refused("import-kaldi", "--mfcc-config", conf, theirs, ours)
    conf.write_text("--num-ceps=6\n--use-energy=false\n")
    ivc("import-kaldi", "--mfcc-config", conf, theirs, ours)
    front_end = load(ours, Ubm).declared_front_end()
    assert front_end == replace(front_end, num_ceps=6, num_mel_bins=23, use_energy=False)


@pytest.mark.parametrize("binary", [True, False])
def test_a_truncated_kaldi_model_is_refused_wherever_it_ends(tmp_path, binary):
    path = tmp_path / "ie"
    with path.open("wb") as file:
        ubm = Ubm(np.array([0.5, 0.5]), np.eye(2), np.ones((2, 2)))
        write_kaldi_model(file, Extractor(ubm, np.ones((2, 2, 1))), binary)
    whole = path.read_bytes().rstrip()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(IvcError, match=str(path)):
            read_kaldi_model(path)
