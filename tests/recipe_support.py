"""Running the recipe as users do, and watching what it does."""

import os
import shlex
import subprocess
import time
from pathlib import Path

from support import ROOT

TINY = "num-gauss=4\nubm-iters=2\nivector-dim=4\ntmatrix-iters=1\nspeaker-dim=2\nplda-iters=3\n"

BOOKKEEPING = ("read-settings", "run-step", "deliver-")

# Tests that run in the background of a shell would pass on an ignored SIGINT.
INTERRUPTIBLE = ("env", "--default-signal=INT")

# Stands in for `ivc`, and notes each call. A call that matches $FAIL fails, and one that matches
# $HOLD waits for as long as the file `held` exists.
SPY = """#!/usr/bin/env bash
spy=${0%/*}
echo "$*" >>"$spy/calls"
if [[ $* == $FAIL ]]; then echo "a planted fault" >&2; exit 3; fi
if [[ $* == $HOLD ]]; then
  echo $$ >"$spy/pid" && mv "$spy/pid" "$spy/held"
  while [[ -e $spy/held ]]; do sleep 0.05; done
fi
exec IVC "$@"
"""


class Recipe:
    """`ivc recipe` in `folder`, with options that each call may add to."""

    def __init__(self, folder, bytecode, **options):
        self.folder, self.options, self.spy = folder, options, folder / "spy"
        self.program = [ROOT / "bin/ivc", "recipe"]
        self.exp = folder / options["exp"]
        self.spy.mkdir()
        (self.spy / "ivc").write_text(SPY.replace("IVC", shlex.quote(str(ROOT / "bin/ivc"))))
        (self.spy / "ivc").chmod(0o755)
        self.env = os.environ | {"IVC_BIN": str(self.spy)}
        # Starting Python is most of the cost here, and compiled modules halve it.
        if self.env.pop("PYTHONDONTWRITEBYTECODE", None):
            self.env["PYTHONPYCACHEPREFIX"] = str(bytecode)

    def start(self, *args, env=None):
        options = [f"--{name}={value}" for name, value in self.options.items()]
        return self.launch([*self.program, *options, *args], env)

    def launch(self, command, env=None):
        (self.spy / "calls").write_text("")
        with (self.spy / "said").open("w") as said:
            return subprocess.Popen(
                [*INTERRUPTIBLE, *map(str, command)],
                cwd=self.folder,
                env=self.env | (env or {}),
                stdout=said,
                stderr=said,
                start_new_session=True,
            )

    def run(self, *args, env=None):
        """Run to success, and return the names of the commands that it took."""
        assert self.start(*args, env=env).wait() == 0, self.said
        return self.commands

    def refused(self, *args, env=None):
        """Run to failure, and return the last line."""
        assert self.start(*args, env=env).wait() == 1, self.said
        return self.said.splitlines()[-1]

    @property
    def said(self):
        return (self.spy / "said").read_text()

    @property
    def calls(self):
        """Those that do the work, and not the bookkeeping."""
        calls = (self.spy / "calls").read_text().splitlines()
        return [call for call in calls if not call.startswith(BOOKKEEPING)]

    @property
    def commands(self):
        return [call.split()[0] for call in self.calls]

    def held_job(self):
        """The process that $HOLD has caught."""
        wait_until((self.spy / "held").exists)
        return int((self.spy / "held").read_text())

    def release(self):
        (self.spy / "held").unlink()


def audio_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.wav")}


def wait_until(condition, patience=120):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
