"""More cores, more utterances, and the paper's scale."""

import sys

from corpus import write_perturbed
from timing import Cost, heading, in_turn, row, run


def heavy_steps(feats: str, dim: int, iterations: int) -> dict[str, str]:
    return {
        "train-ubm": f"train-ubm --num-gauss 512 --num-iters 8 {feats} scale.ubm",
        "train-tmatrix": f"train-tmatrix --ivector-dim {dim} --num-iters {iterations} "
        f"scale.ubm {feats} scale.mdl",
        "extract-ivectors": f"extract-ivectors scale.mdl {feats} ark:scale.ark",
    }


PRODUCTS = (
    "import numpy; from ivc_tools.parallel import *; a = numpy.ones((2000, 2000), 'f'); "
    "for_each_slice(lambda _: a @ a, 30, 1, available_threads())"
)


def cores() -> None:
    heading("Two cores against one", "Step", "One core, s", "Two cores, s", "Ratio")
    steps = {"bare matrix products, for comparison": f'{sys.executable} -c "{PRODUCTS}"'}
    for dim in (400, 800):
        for name, command in heavy_steps("scp:feats.scp", dim, 1).items():
            steps[f"`{name}`" if "ubm" in name else f"`{name}`, R = {dim}"] = command
    for name, command in steps.items():
        one, two = (cost.seconds for cost in in_turn(3, (command, 1), (command, 2)))
        row(name, one, two, f"{one / two:.2f}x")


def growth() -> None:
    heading("2,000 and 20,000 utterances, R = 400", "Step", "CPU s", "CPU s", "Growth", "MB", "MB")
    costs: dict[str, list[Cost]] = {}
    for count in (2000, 20_000):
        write_perturbed(str(count), count, count // 25)
        steps = heavy_steps(f"ark:{count}.ark", 400, 1)
        steps["train-plda"] = (
            f"train-plda --speaker-dim 200 {count}.utt2spk ark:scale.ark scale.plda"
        )
        for name, command in steps.items():
            costs.setdefault(name, []).append(run(command))
    for name, (small, large) in costs.items():
        peaks = round(small.megabytes), round(large.megabytes)
        row(f"`{name}`", small.cpu, large.cpu, f"{large.cpu / small.cpu:.1f}x", *peaks)


def paper(short: bool) -> None:
    heading("The paper's scale, on two cores", "Step", "Seconds", "CPU s", "MB")
    write_perturbed("paper", 18_447, 734)
    steps = heavy_steps("ark:paper.ark", 800, 2 if short else 10)
    steps["train-plda"] = "train-plda --speaker-dim 200 paper.utt2spk ark:scale.ark scale.plda"
    total = Cost()
    for name, command in steps.items():
        cost, label = run(command, cores=2), f"`{name}`"
        if short and name == "train-tmatrix":
            cost, label = sum([cost] * 5, Cost()), f"{label} (two iterations × 5)"
        total += cost
        row(label, cost.seconds, cost.cpu, round(cost.megabytes))
    row("all", total.seconds, total.cpu, round(total.megabytes))
