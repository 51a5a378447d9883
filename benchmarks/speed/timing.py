"""Timing whole processes, and printing the results as Markdown tables."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float = 0.0  # by the clock
    cpu: float = 0.0  # user and system seconds
    megabytes: float = 0.0  # the peak of the largest process
    log: str = ""

    def __add__(self, then: "Cost") -> "Cost":
        peak = max(self.megabytes, then.megabytes)
        return Cost(self.seconds + then.seconds, self.cpu + then.cpu, peak, then.log)


def run(*commands: str, cores: int = 1) -> Cost:
    """Run shell commands in turn, confined to that many cores."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    env = os.environ | {"OMP_NUM_THREADS": str(cores), "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.NamedTemporaryFile("r") as usage:
        # GNU time starts the shell, since a child of this process would inherit its peak memory.
        timed = ["time", "-f", "%U %S %M", "-o", usage.name, "taskset", "-c", allowed]
        start = time.perf_counter()
        done = subprocess.run(
            [*timed, "bash", "-eo", "pipefail", "-c", "\n".join(commands)],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(f"failed: {commands}\n{done.stdout[-2000:]}")
        user, system, kilobytes = map(float, usage.read().split())
    return Cost(seconds, user + system, kilobytes / 1024, done.stdout)


def in_turn(rounds: int, *jobs: str | tuple[str, int]) -> list[Cost]:
    """Each job's median run. They take turns, so that a slow spell falls on all of them.

    A job is a command, or a command and its cores.
    """
    pairs = [(job, 1) if isinstance(job, str) else job for job in jobs]
    costs = [[run(command, cores=cores) for command, cores in pairs] for _ in range(rounds)]
    return [
        sorted(runs, key=lambda cost: cost.seconds)[rounds // 2]
        for runs in zip(*costs, strict=True)
    ]


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(_text, cells)), "|", flush=True)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell >= 100 else f"{cell:.3g}"
    return str(cell)
