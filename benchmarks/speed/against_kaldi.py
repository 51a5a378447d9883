"""Each step that we share with Kaldi, on one core, with the same features and sizes.

Kaldi gets its fastest ordinary settings: no dither, Gaussian selection, pruned posteriors computed
once, and none of its optional diagnostics or updates. Times are CPU seconds, which a busy machine
disturbs least. On one core they are the clock's too.
"""

import re
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
from corpus import write_other_audio, write_trials
from scipy.special import softmax
from timing import Cost, heading, in_turn, row, run

from ivc_tools.io.models.stored import load
from ivc_tools.io.tables.table import open_table
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.ubm_start import GROWING, SETTLING
from ivc_tools.models.ubm_training import UbmStats

C, F = 512, 30
ITERATIONS, OURS = (
    5,
    2,
)  # of T: Kaldi's, and as many of ours as reach its EER in `make verification`
RELEASE = "27e2e4a"
MFCC = "--snip-edges=false --use-energy=false --num-mel-bins=40 --num-ceps=30"
POSTERIORS = "gmm-global-get-post --n=20 --min-post=0.025 ubm.dubm scp:feats.scp"


@cache
def peak_flops() -> float:
    square, times = np.ones((2000, 2000), np.float32), []
    for _ in range(5):
        start = time.process_time()
        square @ square
        times.append(time.process_time() - start)
    return 2 * 2000**3 / min(times)


def compare(step: str, kaldi: Cost, ours: Cost, flops: float = 0) -> None:
    share = f"{flops / ours.cpu / peak_flops():.0%}" if flops else ""
    ratio = f"**{kaldi.cpu / ours.cpu:.1f}x**"
    row(step, kaldi.cpu, ours.cpu, ratio, round(kaldi.megabytes), round(ours.megabytes), share)


def start(title: str) -> None:
    heading(title, "Step", "Kaldi, s", "Ours, s", "Ratio", "Kaldi, MB", "Ours, MB", "Share of peak")


@cache
def sizes() -> tuple[int, int]:
    lengths = [len(frames) for _, frames in open_table("scp:feats.scp", "matrix")]
    return len(lengths), sum(lengths)


def front_end() -> None:
    start("Features and the UBM")
    for dither, name in [(0, "without dither"), (1, "with Kaldi's default dither")]:
        args = f"--dither={dither} {MFCC} scp:wav.scp ark:scratch.ark"
        programs = "compute-mfcc-feats", "extract-mfcc --defaults=kaldi"
        compare(f"`extract-mfcc`, {name}", *in_turn(5, *(f"{p} {args}" for p in programs)))
    for title, name, rate in write_other_audio():
        args = f"--dither=0 --sample-frequency={rate} {MFCC} scp:{name}.scp ark:scratch.ark"
        compare(f"the same without, {title}", *in_turn(3, *(f"{p} {args}" for p in programs)))
    # The schedule of Kaldi's sid/train_diag_ubm.sh.
    some = "'ark:subsample-feats --n=5 scp:feats.scp ark:- |'"
    kaldi = run(
        f"gmm-global-init-from-feats --num-threads=1 --num-frames=500000 --num-gauss={C} "
        f"--num-gauss-init={C // 2} --num-iters=20 scp:feats.scp k.dubm",
        f"gmm-gselect --n=30 k.dubm {some} ark:gselect.ark",
        *[
            f"gmm-global-acc-stats --gselect=ark:gselect.ark k.dubm {some} k.acc",
            "gmm-global-est --remove-low-count-gaussians=false k.dubm k.acc k.dubm",
        ]
        * 4,
    )
    log = run("gmm-global-acc-stats k.dubm ark:held-out.ark k.acc").log
    goal = float(re.findall(r"likelihood per frame = (\S+)", log)[-1])
    for iterations in range(1, 9):
        ours = run(f"train-ubm --num-gauss {C} --num-iters {iterations} scp:feats.scp our.ubm")
        run("acc-ubm our.ubm ark:held-out.ark our.stats")
        if (reached := load("our.stats", UbmStats).objective) >= goal:
            break
    frames = iterations * sizes()[1] + (sum(GROWING) // 2 + sum(SETTLING)) * C
    step = f"`train-ubm`, to a held-out likelihood of {reached:.2f} against {goal:.2f}"
    compare(step, kaldi, ours, 4 * C * (2 * F + 1) * frames)


def extraction_flops(dim: int) -> tuple[float, float]:
    """Of aligning all frames; and of each utterance's L and its projection, in all."""
    utterances, frames = sizes()
    return 2 * C * (3 * F + 2) * frames, utterances * C * dim * (dim + 2 * F)


def training(dim: int, one_iteration: bool) -> None:
    start(f"Training T, R = {dim}")
    run("export-kaldi ubm.mdl ubm.dubm", "gmm-global-to-fgmm ubm.dubm ubm.fgmm")
    kaldi = run(
        f"ivector-extractor-init --ivector-dim={dim} --use-weights=false ubm.fgmm {dim}.ie",
        f"{POSTERIORS} ark:post.ark",
    )
    iteration = (
        "ivector-extractor-acc-stats --num-threads=1 --compute-auxf=false "
        f"--update-variances=false {dim}.ie scp:feats.scp ark,s,cs:post.ark ie.acc",
        f"ivector-extractor-est --num-threads=1 --diagonalize=false {dim}.ie ie.acc {dim}.ie",
        "rm ie.acc",
    )
    if one_iteration:
        kaldi = sum([run(*iteration)] * ITERATIONS, kaldi)
    else:
        kaldi += run(*iteration * ITERATIONS)
    ours = run(
        f"train-tmatrix --ivector-dim {dim} --num-iters {OURS} ubm.mdl scp:feats.scp {dim}.mdl"
    )
    aligning, products = extraction_flops(dim)
    flops = aligning + OURS * (2 * products + sizes()[0] * dim**3)
    caveat = f" (Kaldi: one iteration × {ITERATIONS})" if one_iteration else ""
    compare(f"`train-tmatrix`, R = {dim}, to the same EER{caveat}", kaldi, ours, flops)


def extraction(dim: int) -> None:
    """Each side with the extractor that it trained."""
    start(f"Extraction, R = {dim}")
    compare(
        f"`extract-ivectors`, R = {dim}",
        *in_turn(
            3 if dim < 800 else 1,
            f"{POSTERIORS} ark:- | ivector-extract --compute-objf-change=false {dim}.ie "
            "scp:feats.scp ark,s,cs:- ark:scratch.ark",
            f"extract-ivectors {dim}.mdl scp:feats.scp ark:{dim}.ark",
        ),
        sum(extraction_flops(dim)) + sizes()[0] * dim**3 / 3,
    )
    if dim < 800:
        write_other_audio()
        run("extract-mfcc scp:short.scp ark:short.ark")
        kaldi, ours = in_turn(
            1,
            f"{POSTERIORS.replace('scp:feats.scp', 'ark:short.ark')} ark:- | ivector-extract "
            f"--compute-objf-change=false {dim}.ie ark:short.ark ark,s,cs:- ark:scratch.ark",
            f"extract-ivectors {dim}.mdl ark:short.ark ark:scratch.ark",
        )
        compare("the same, on files of one second", kaldi, ours)
    print(f"\nOur i-vectors are within {worst_error(dim):.0e} of float64 ones.")


def first_release() -> None:
    """The two i-vector steps at R = 400 beside 0.1.0's, whose T has Kaldi's iterations."""
    root = Path(__file__).resolve().parents[2]
    old = f"PYTHONPATH=0.1.0 {sys.executable} -c 'from ivc_tools.cli._main import ivc; ivc()'"
    run(
        f"mkdir -p 0.1.0 && git -C '{root}' archive {RELEASE} | tar -x -C 0.1.0",
        "export-kaldi ubm.mdl ubm.dubm",
        f"{old} import-kaldi ubm.dubm old.ubm",
    )
    heading("Beside 0.1.0", "Step", "0.1.0, s", "Now, s", "Ratio")
    train = "train-tmatrix --ivector-dim 400 --num-iters {} {} scp:feats.scp {}".format
    extract = "extract-ivectors {} scp:feats.scp ark:scratch.ark".format
    steps = {
        "`train-tmatrix`": (
            train(ITERATIONS, "old.ubm", "old.mdl"),
            train(OURS, "ubm.mdl", "new.mdl"),
        ),
        "`extract-ivectors`": (extract("old.mdl"), extract("new.mdl")),
    }
    for name, (before, now) in steps.items():
        first, second = in_turn(1, f"{old} {before}", now)
        row(name, first.cpu, second.cpu, f"**{first.cpu / second.cpu:.1f}x**")


def worst_error(dim: int, count: int = 20) -> float:
    extractor, ours = load(f"{dim}.mdl", Extractor), open_table(f"ark:{dim}.ark", "vector")
    ubm, errors = extractor.ubm, []
    loadings = extractor.loadings.astype(float).reshape(C * F, dim)
    weighted = loadings / ubm.covariances.reshape(-1, 1)
    for key, frames in list(open_table("scp:feats.scp", "matrix"))[:: sizes()[0] // count]:
        squares = (frames[:, None] - ubm.means) ** 2 / ubm.covariances + np.log(ubm.covariances)
        posteriors = softmax(np.log(ubm.weights) - squares.sum(axis=2) / 2, axis=1)
        counts = posteriors.sum(axis=0)[:, None]
        precision = np.eye(dim) + weighted.T * counts.repeat(F) @ loadings
        firsts = posteriors.T @ frames - counts * ubm.means
        exact = np.linalg.solve(precision, firsts.ravel() @ weighted)
        errors.append(np.linalg.norm(ours[key] - exact) / np.linalg.norm(exact))
    return max(errors)


def back_end() -> None:
    """Kaldi's PLDA has no subspace. Ours has the paper's Q, and then Q = R as well."""
    start("PLDA")
    write_trials()
    for dim in (each for each in (400, 800) if Path(f"{each}.ark").exists()):
        kaldi, *ours = in_turn(
            5,
            f"ivector-compute-plda ark:spk2utt ark:{dim}.ark kaldi.plda",
            *(f"train-plda --speaker-dim {q} utt2spk ark:{dim}.ark plda.mdl" for q in (200, dim)),
        )
        for q, cost in zip((200, dim), ours, strict=True):
            compare(f"`train-plda`, R = {dim}, Q = {q}", kaldi, cost)
        compare(
            f"`score-trials`, 1,000,000 trials, R = Q = {dim}",
            run(
                f"ivector-mean ark:spk2utt ark:{dim}.ark ark:means.ark ark:counts.ark",
                "ivector-plda-scoring --num-utts=ark:counts.ark kaldi.plda ark:means.ark "
                f"ark:{dim}.ark trials scores",
            ),
            run(f"score-trials plda.mdl spk2utt ark:{dim}.ark trials scores"),
        )
