"""`ivc stream` through pipes, fed 10 ms at a time in real time."""

import os
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
from against_praat import learn, talk
from timing import heading, row, run

from ivc_tools.io.audio.pcm import to_pcm

SECONDS = 30
BLOCK = 0.01  # seconds
SETTLING = 3.0  # seconds from the start, for Python to load, before any is fed


def feed(samples: np.ndarray, rate: int, options: str) -> tuple[np.ndarray, float]:
    """How many seconds each sample came out after it was spoken, and the share of a core used."""
    data = to_pcm(samples)
    core = str(min(os.sched_getaffinity(0)))
    command = ["taskset", "-c", core, "ivc", "stream", f"--rate={rate}", *options.split()]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    arrivals = []

    def listen() -> None:
        while chunk := process.stdout.read(1 << 16):
            arrivals.append((time.perf_counter(), len(chunk) // 2))

    (listener := threading.Thread(target=listen)).start()
    time.sleep(SETTLING)
    used, start, size = cpu_seconds(process.pid), time.perf_counter(), round(BLOCK * rate)
    for first in range(0, len(data), size):  # a block is sent when its last sample has been spoken
        time.sleep(max(start + (first + size) / rate - time.perf_counter(), 0))
        process.stdin.write(data[first : first + size].tobytes())
    used = cpu_seconds(process.pid) - used
    process.stdin.close()
    listener.join()
    assert process.wait() == 0
    delays = np.repeat(*zip(*arrivals, strict=True)) - start - np.arange(len(data)) / rate
    return delays, used * rate / len(data)


def cpu_seconds(pid: int) -> float:
    """Of a process and its living children."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(
        map(cpu_seconds, map(int, children))
    )


def streams(parallel: Path) -> None:
    mapping = learn(parallel, "SM2", "TF2")
    run(f"learn-mapping --method ivector '{parallel}/enrol-a/SM2' TF2.voice paper.mapping")
    cases = {
        "`--mapping`, 48 kHz": (48000, f"--mapping {mapping}"),
        "the same at 16 kHz": (16000, f"--mapping {mapping}"),
        "`--target`, 48 kHz, with its learning": (48000, "--target TF2.voice"),
        "`--pitch-shift` alone, 48 kHz": (48000, "--pitch-shift 3"),
        "an `ivector` mapping, 16 kHz": (16000, "--mapping paper.mapping"),
    }
    columns = "Median delay, ms", "95%", "99%", "Share of a core"
    heading("`ivc stream` in real time, on one core", "Stream", *columns)
    for name, (rate, options) in cases.items():
        delays, share = feed(talk(parallel, "SM2", SECONDS, rate), rate, options)
        row(name, *(round(1000 * x) for x in np.percentile(delays, [50, 95, 99])), f"{share:.0%}")
