"""Our verifier against Kaldi's, on the same features, sizes and trials.

    python benchmarks/verification.py SPEECH WORK_DIR

SPEECH has one folder a speaker. Both toolkits must be on PATH. The speakers with ten or more
utterances are dealt into four folds. Each fold in turn is held out of all training; its speakers
enroll on their first three utterances, and are tested on the rest.
"""

import argparse
import os
import subprocess
from pathlib import Path

import numpy as np

from ivc_tools.evaluation.measures.detection import Detection
from ivc_tools.io.tables.trials import read_labelled_scores
from ivc_tools.io.text import read_groups

GAUSSIANS, DIM = 128, 100
ITERATIONS, OUR_ITERATIONS = 5, 2  # of the extractor
FOLDS, ENROLLMENT = 4, 3
RESAMPLINGS = 200

FEATURES = """
extract-mfcc data ark,scp:feats.ark,feats.scp
detect-speech scp:feats.scp ark:vad.ark
select-voiced-frames scp:feats.scp ark:vad.ark "ark,scp:$PWD/speech.ark,speech.scp"
"""
OURS = f"""
awk 'NR == FNR {{ train[$1]; next }} $1 in train' train.utt2spk ../speech.scp > train.scp
train-ubm --num-gauss {GAUSSIANS} scp:train.scp ubm.mdl
train-tmatrix --ivector-dim {DIM} --num-iters {OUR_ITERATIONS} ubm.mdl scp:train.scp extractor.mdl
extract-ivectors extractor.mdl scp:../speech.scp ark:ours.ark
train-plda --speaker-dim {DIM} train.utt2spk ark:ours.ark plda.mdl
score-trials --extra-variance=0 plda.mdl enroll.spk2utt ark:ours.ark trials plain.scores
score-trials plda.mdl enroll.spk2utt ark:ours.ark trials ours.scores
"""
# The steps of Kaldi's sid/ scripts and its sre10 recipe, with a diagonal UBM.
KALDI = f"""
gmm-global-init-from-feats --num-threads=1 --num-frames=500000 --num-gauss={GAUSSIANS} \
  --num-gauss-init={GAUSSIANS // 2} --num-iters=20 scp:train.scp dubm
subsample-feats --n=5 scp:train.scp ark:some.ark
for _ in 1 2 3 4; do
  gmm-global-acc-stats dubm ark:some.ark acc
  gmm-global-est --remove-low-count-gaussians=false dubm acc dubm
done
gmm-global-get-post --n=20 --min-post=0.025 dubm scp:../speech.scp ark,scp:post.ark,post.scp
gmm-global-to-fgmm dubm fgmm
ivector-extractor-init --ivector-dim={DIM} --use-weights=false fgmm ie
for _ in $(seq {ITERATIONS}); do
  ivector-extractor-acc-stats --num-threads=1 --compute-auxf=false ie scp:train.scp scp:post.scp acc
  ivector-extractor-est --num-threads=1 ie acc ie
done
ivector-extract --compute-objf-change=false ie scp:../speech.scp scp:post.scp ark:- |
  ivector-normalize-length ark:- ark:kaldi.ark
ivector-compute-plda ark:train.spk2utt ark:kaldi.ark plda
ivector-mean ark:enroll.spk2utt ark:kaldi.ark ark:means.ark ark:counts.ark
ivector-plda-scoring --num-utts=ark:counts.ark plda \
  'ark:ivector-normalize-length ark:means.ark ark:- |' ark:kaldi.ark \
  'cut -d " " -f 1,2 trials |' kaldi.scores
"""
MIXED = f"""
train-plda --speaker-dim {DIM} train.utt2spk ark:kaldi.ark mixed.mdl
score-trials mixed.mdl enroll.spk2utt ark:kaldi.ark trials mixed.scores
"""
SYSTEMS = {
    "kaldi": "Kaldi",
    "ours": "ivc-tools",
    "plain": "ivc-tools, `--extra-variance=0`",
    "mixed": "Kaldi's i-vectors, our PLDA and scoring",
}


def make(result: str, script: str, *arguments: object) -> None:
    if not Path(result).exists():
        with Path("log").open("a") as log:
            command = ["bash", "-eo", "pipefail", "-c", script, "bash", *map(str, arguments)]
            if subprocess.run(command, stderr=log).returncode:
                raise SystemExit(f"making {result} failed; see {Path('log').resolve()}")


def write_lists(fold: int) -> int:
    """Split the speakers, and return the number that are held out."""
    spk2utt = read_groups("../data/spk2utt")
    held_out = [speaker for speaker, own in spk2utt.items() if len(own) >= 10][fold::FOLDS]
    train = {speaker: own for speaker, own in spk2utt.items() if speaker not in held_out}
    lists = {
        "train.spk2utt": [[speaker, *own] for speaker, own in train.items()],
        "train.utt2spk": [[key, speaker] for speaker, own in train.items() for key in own],
        "enroll.spk2utt": [[speaker, *spk2utt[speaker][:ENROLLMENT]] for speaker in held_out],
        "trials": [
            [claimed, key, "target" if claimed == speaker else "nontarget"]
            for claimed in held_out
            for speaker in held_out
            for key in spk2utt[speaker][ENROLLMENT:]
        ],
    }
    for name, rows in lists.items():
        Path(name).write_text("".join(" ".join(row) + "\n" for row in rows))
    return len(held_out)


def run_fold(fold: int) -> list[np.ndarray]:
    """For each claimed speaker, its trials' labels and each system's scores, [1 + systems, N]."""
    Path(f"fold{fold}").mkdir(exist_ok=True)
    os.chdir(f"fold{fold}")
    speakers = write_lists(fold)
    make("ours.scores", OURS)
    make("kaldi.scores", KALDI)
    make("mixed.scores", MIXED)
    scores, labels = zip(
        *(read_labelled_scores(f"{name}.scores", "trials") for name in SYSTEMS), strict=True
    )
    os.chdir("..")
    return np.hsplit(np.array([labels[0], *scores]), speakers)


def detections(speakers: list[np.ndarray]) -> list[Detection]:
    labels, *scores = np.hstack(speakers)
    return [Detection(each, labels > 0) for each in scores]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("work_dir", type=Path)
    args = parser.parse_args()
    speech = args.speech.resolve()
    args.work_dir.mkdir(parents=True, exist_ok=True)
    os.chdir(args.work_dir)

    make("data", 'make-data-dir "$1" data', speech)
    make("speech.scp", FEATURES)
    folds = [run_fold(fold) for fold in range(FOLDS)]
    speakers = [speaker for fold in folds for speaker in fold]

    pooled, apart = detections(speakers), [detections(fold) for fold in folds]
    targets, others = len(pooled[0].targets), len(pooled[0].nontargets)
    print(f"{len(speakers)} speakers, {targets} target and {others} other trials\n")
    print("| System | EER | minDCF | EER of each fold |\n|---|---|---|---|")
    for name, whole, *parts in zip(SYSTEMS.values(), pooled, *apart, strict=True):
        eers = ", ".join(f"{100 * part.equal_error[0]:.2f}" for part in parts)
        print(f"| {name} | {whole.equal_error[0]:.2%} | {whole.min_dcf(0.01):.3f} | {eers} |")

    gaps = []
    for chosen in np.random.default_rng(0).integers(
        len(speakers), size=(RESAMPLINGS, len(speakers))
    ):
        kaldi, ours, *_ = detections([speakers[n] for n in chosen])
        gaps.append(100 * (ours.equal_error[0] - kaldi.equal_error[0]))
    low, high = np.percentile(gaps, [2.5, 97.5])
    print(f"\nOur EER less Kaldi's: {low:+.2f} to {high:+.2f} points (95%, resampling speakers)")


if __name__ == "__main__":
    main()
