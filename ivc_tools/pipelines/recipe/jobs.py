"""The runner of a step's jobs, and their logs."""

import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from ivc_tools.errors import IvcError

OWN_RUNNERS = ("local.sh", "slurm.sh")

_SHELL_SYNTAX = re.compile(r"""[\s'"\\$`&;|<>()*?\[{]""")
_SUCCESS = re.compile(r"# (Ended \(code 0\)|Finished at .* with status 0$)")


def checked_runner(cmd: str, paths: Iterable[Path], programs: Iterable[Path]) -> str:
    """`cmd` as a script can run it. Its jobs will name these paths and programs.

    Kaldi's runners paste those, and for a queue the current folder, into a shell script. They do
    quote a word of the command that holds a space.
    """
    try:
        runner, *_ = shlex.split(cmd)
    except ValueError:
        raise IvcError(f"--cmd is '{cmd}'; name a runner, and close its quotes") from None
    if f"{runner}.sh" in OWN_RUNNERS:
        return cmd.replace(runner, f"{runner}.sh", 1)
    if (name := Path(runner).name) in OWN_RUNNERS:
        return cmd
    if not shutil.which(runner):
        raise IvcError(
            f"{runner}: no such runner; --cmd takes local, slurm, or the path of one of Kaldi's"
        )
    words = [*map(str, paths), *(str(program).replace(" ", "") for program in programs)]
    for word in words if name == "run.pl" else [*words, str(Path.cwd())]:
        if _SHELL_SYNTAX.search(word):
            raise IvcError(
                f"{word}: {name} cannot carry this path; use a plain one, or --cmd local or slurm"
            )
    return cmd


def log_times(folder: Path) -> dict[Path, int]:
    return {log: log.stat().st_mtime_ns for log in folder.glob("*.log")}


def failed_log(folder: Path, before: dict[Path, int]) -> tuple[Path, list[str]] | None:
    """The newest log that was written since `before` and does not end well, and its lines."""
    times = log_times(folder)
    for log in sorted(times, key=times.__getitem__, reverse=True):
        if times[log] != before.get(log) and not log.name.endswith(".finished.log"):
            lines = log.read_text(errors="replace").splitlines()
            if lines and not _SUCCESS.match(lines[-1]):
                return log, lines
    return None
