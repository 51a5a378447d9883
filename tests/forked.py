"""`ivc` in a process of its own, forked from one that has already imported the slow libraries.

Those imports are most of a short command's time. The examples, the tutorial, the recipe and the
installs start every command from cold.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

from ivc_tools.cli._main import main

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    ["pytest", "av", "matplotlib.figure", "scipy.cluster", "ivc_tools.api", "ivc_tools.cli._main"]
)


def run_forked(args, cwd=None):
    """As `subprocess.run` with `capture_output`."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        child = _SERVER.Process(target=_run, args=(args, cwd, dict(os.environ), outputs))
        child.start()
        child.join()
        return CompletedProcess(args, child.exitcode, *map(Path.read_bytes, outputs))


def _run(args, cwd, env, outputs):
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(env)
    sys.argv = args
    main()
