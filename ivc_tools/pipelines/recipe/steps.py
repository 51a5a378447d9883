"""Running one step of the recipe, unless its result is up to date.

A step is any script that is called as `SCRIPT [--name value]... INPUT... DIR` and writes into DIR.
Its result depends on the contents of its inputs, on its options, and on its code and ours.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

from ivc_tools import __version__
from ivc_tools.errors import IvcError
from ivc_tools.io.locks import locked
from ivc_tools.io.options import split_options
from ivc_tools.io.output import copy_file, make_folder, remove_partial_files
from ivc_tools.io.specifiers import require_nameable
from ivc_tools.pipelines.recipe import checksums
from ivc_tools.pipelines.recipe.jobs import checked_runner, failed_log, log_times
from ivc_tools.pipelines.recipe.provenance import (
    LOGS,
    PROVENANCE,
    SCRATCH,
    Provenance,
    of_files,
    of_input,
    of_listing,
    read_provenance,
    result_files,
)
from ivc_tools.progress import log

JOB_OPTIONS = ("nj", "cmd")  # which change no result
ITERATIONS = "num-iters"  # of EM, each of which leaves a checkpoint: 0.mdl, 1.mdl and so on
LISTS_ONLY = b"# run-step: lists-only"  # in a script that reads no audio, and only lists it
LOG_LINES_SHOWN = 12

_NUMBER = re.compile(r"-?[0-9.]+")


class Step:
    """One call of a script. Calls that share a `run` run each command of an scp only once.

    A `numbered` one takes DIR-2, DIR-3 and so on if DIR is for another call.
    """

    def __init__(self, script: Path, args: Sequence[str], run: str, numbered: bool) -> None:
        options, words = split_options(args)
        if not script.is_file():
            raise IvcError(f"{script}: not found; check the step's name")
        if not words:
            raise IvcError(f"{script.name}: its last argument must be the folder to write into")
        self._script, self._options = script.absolute(), dict(options)
        self._inputs = [_input(word) for word in words[:-1]]
        self._paths = [each for each in self._inputs if isinstance(each, Path)]
        self._folder = Path(words[-1]).resolve()
        require_nameable(self._folder)
        if any(path.is_relative_to(self._folder) for path in self._paths):
            raise IvcError(f"{words[-1]}: the output is, or holds, an input; write elsewhere")
        if not (numbered or read_provenance(self._folder) or _is_vacant(self._folder)):
            raise IvcError(f"{words[-1]}: holds files that no step made; name a new folder")
        if "cmd" in self._options:
            paths, programs = [self._folder, *self._paths], [self._script, Path(sys.argv[0])]
            self._options["cmd"] = checked_runner(self._options["cmd"], paths, programs)
        self._settings = {k: v for k, v in self._options.items() if k not in JOB_OPTIONS}
        self._numbered, self._lists_only = numbered, LISTS_ONLY in script.read_bytes()
        home = self._folder.parent if numbered else self._folder
        make_folder(home)
        self._cache = checksums.ChecksumCache(home / ".checksums", run)
        self._depends_on = {
            "package": checksums.of_package(),
            "script": checksums.of_script(self._script),
            **self._read_inputs(),
        }

    def finished_folder(self) -> Path | None:
        """The numbered folder in which this was done, whatever has become of its files since."""
        return next((path for path, made in self._matches() if made.checksum), None)

    def run(self) -> Path:
        """Bring the result up to date, and give its folder."""
        folder = self._numbered_folder() if self._numbered else self._folder
        make_folder(folder / LOGS)
        with locked(folder / ".step.lock") as lock:
            earlier = read_provenance(folder)
            if earlier and self._made(folder, earlier) and earlier.is_intact(folder, self._cache):
                log(f"  {_short(folder)} is up to date")
            else:
                log(f"  {_short(folder)}")
                provenance = self._begin(folder, earlier)
                self._execute(folder, lock)
                self._finish(folder, provenance)
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)
        return folder

    def _numbered_folder(self) -> Path:
        with locked(self._folder.parent / ".lock", quiet=True):
            for folder, _ in self._matches():
                return folder
            names = (f"{self._folder}-{n}" if n > 1 else self._folder for n in count(1))
            folder = next(path for path in map(Path, names) if _is_vacant(path))
            self._provenance(folder).write(folder / PROVENANCE)
            return folder

    def _read_inputs(self) -> dict[str, Any]:
        def checksum(value: str | Path) -> str:
            if isinstance(value, str):
                return value
            return (of_listing if self._lists_only else of_input)(value, self._cache)

        settings = {name: checksum(_setting(value)) for name, value in self._settings.items()}
        return {"settings": settings, "inputs": list(map(checksum, self._inputs))}

    def _command(self, folder: Path) -> list[str]:
        options = (word for name, value in self._options.items() for word in (f"--{name}", value))
        return [str(self._script), *options, *map(str, self._inputs), str(folder)]

    def _provenance(self, folder: Path) -> Provenance:
        history: list[dict[str, Any]] = []
        for source in dict.fromkeys(x if x.is_dir() else x.parent for x in self._paths):
            if (made := read_provenance(source)) and made.is_intact(source, self._cache):
                history += [each for each in (*made.history, made.summary) if each not in history]
        command = shlex.join(self._command(folder))
        return Provenance(
            command, __version__, self._settings, self._depends_on, str(folder), history
        )

    def _siblings(self) -> Iterator[tuple[Path, Provenance]]:
        name = re.compile(rf"{re.escape(self._folder.name)}(-[0-9]+)?")
        for folder in sorted(self._folder.parent.iterdir()):
            if name.fullmatch(folder.name) and (provenance := read_provenance(folder)):
                yield folder, provenance

    def _matches(self) -> Iterator[tuple[Path, Provenance]]:
        return (sibling for sibling in self._siblings() if self._made(*sibling))

    def _made(self, folder: Path, provenance: Provenance) -> bool:
        return provenance.folder == str(folder) and provenance.depends_on == self._depends_on

    def _has_our_checkpoints(self, folder: Path, provenance: Provenance) -> bool:
        """Whether at most the number of iterations differs, and nothing was changed by hand."""
        ours, theirs = (
            {**each, "settings": {**each["settings"], ITERATIONS: None}}
            for each in (self._depends_on, provenance.depends_on)
        )
        unfinished = provenance.checksum is None
        return ours == theirs and (unfinished or provenance.is_intact(folder, self._cache))

    def _begin(self, folder: Path, earlier: Provenance | None) -> Provenance:
        """Keep only the work that was done for the same call, and borrow checkpoints."""
        if earlier and (earlier.checksum or not self._made(folder, earlier)):
            _discard_work(folder, keep_checkpoints=self._has_our_checkpoints(folder, earlier))
        provenance = self._provenance(folder)
        provenance.write(folder / PROVENANCE)
        for other, made in (
            self._siblings() if self._numbered and ITERATIONS in self._settings else ()
        ):
            if other != folder and self._has_our_checkpoints(other, made):
                for checkpoint in _checkpoints(other):
                    if not (folder / checkpoint.name).exists():
                        copy_file(checkpoint, folder / checkpoint.name)
        return provenance

    def _execute(self, folder: Path, lock: int) -> None:
        """The script inherits the lock, so a rerun waits for what a killed run left running."""
        command, logs = self._command(folder), log_times(folder / LOGS)
        if not os.access(self._script, os.X_OK):  # an installer may drop the mode
            command.insert(0, "bash")
        env = os.environ | {"IVC_STEP_DIR": str(folder)}
        if status := _wait(subprocess.Popen(command, stdout=sys.stderr, env=env, pass_fds=[lock])):
            self._report_failure(status, failed_log(folder / LOGS, logs))

    def _report_failure(self, status: int, failed: tuple[Path, list[str]] | None) -> NoReturn:
        cause = f"its status is {status}; see the lines above"
        if failed:
            path, lines = failed
            log("\n  | ".join([f"The end of {path}:", *lines[-LOG_LINES_SHOWN:]]))
            cause = next((x for x in reversed(lines) if x and x[0] != "#"), f"see {path}")
        raise IvcError(f"{self._script.name} failed: {cause}")

    def _finish(self, folder: Path, provenance: Provenance) -> None:
        if self._depends_on | self._read_inputs() != self._depends_on:
            _discard_work(folder, keep_checkpoints=False)
            raise IvcError(f"{self._script.name}: an input changed while it ran; run it again")
        remove_partial_files(folder)
        files = result_files(folder)
        checksum = of_files(folder, files, self._cache)
        replace(provenance, files=files, checksum=checksum).write(folder / PROVENANCE)


def _input(word: str) -> str | Path:
    if Path(word).exists():
        return Path(word).resolve()
    if not _NUMBER.fullmatch(word):
        raise IvcError(f"{word}: not found; check the path")
    return word


def _setting(value: str) -> str | Path:
    """A value with a dot or a slash may name a file, whose contents then count in its place."""
    return Path(value).resolve() if re.search("[./]", value) and Path(value).exists() else value


def _checkpoints(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.mdl") if path.stem.isdecimal()]


def _discard_work(folder: Path, keep_checkpoints: bool) -> None:
    """What a step would take for done: its jobs' receipts, and its checkpoints."""
    shutil.rmtree(folder / SCRATCH, ignore_errors=True)
    for checkpoint in [] if keep_checkpoints else _checkpoints(folder):
        checkpoint.unlink()


def _is_vacant(folder: Path) -> bool:
    names = {path.name for path in folder.glob("[!.]*")}
    return not folder.is_file() and names <= {LOGS}


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _wait(process: subprocess.Popen[bytes]) -> int:
    """Its status. On a signal, stop it first and then die of that signal, as make expects."""
    caught: list[int] = []

    def stop(number: int, _: object) -> None:
        caught.append(number)
        process.terminate()

    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    heeded = (number for number in numbers if signal.getsignal(number) != signal.SIG_IGN)
    handlers = {number: signal.signal(number, stop) for number in heeded}
    status = process.wait()
    for number, handler in handlers.items():
        signal.signal(number, signal.SIG_DFL if caught else handler)
    if caught:
        signal.raise_signal(caught[0])
    return status
