"""Writing a data directory over an earlier one, which it must not contradict or destroy.

Whatever is replaced or put out of use goes to `.backup/1`, `.backup/2` and so on, in that folder.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from itertools import count, takewhile
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.datadir.directory import DataDir, level_of, table_files
from ivc_tools.io.output import atomic_write, copy_file
from ivc_tools.io.overwrite import Destination
from ivc_tools.io.text import read_entries
from ivc_tools.progress import log

_LISTING = ("wav.scp", "segments", "utt2spk")


def write_data_dir(folder: Path, data: DataDir) -> None:
    """Write every file, sorted as in the C locale, before any takes its name."""
    spk2utt = {speaker: " ".join(keys) for speaker, keys in data.spk2utt().items()}
    new = {folder / name: _text(x) for name, x in {**data.files, "spk2utt": spk2utt}.items()}
    old = tables_in(folder)
    replaced = {path for path in old & new.keys() if path.read_bytes() != new[path]}
    with ExitStack() as stack:
        for path, content in new.items():
            file = stack.enter_context(atomic_write(path))
            file.write(content)
            file.flush()
        retire(folder, _contradicted(old - new.keys(), folder, data), also_copy=replaced)


def _text(table: Mapping[str, str]) -> bytes:
    return "".join(f"{key} {table[key]}".rstrip() + "\n" for key in sorted(table)).encode()


def _contradicted(others: set[Path], folder: Path, data: DataDir) -> set[Path]:
    """Those of a folder's other tables that would not be true of `data`."""
    segments = others & {folder / "segments"}  # it would change what wav.scp means
    if not others or not any((folder / name).exists() for name in ("wav.scp", "utt2spk")):
        return segments
    listings = [(_entries(folder / name), data.files.get(name, {})) for name in _LISTING]
    if all(before == now for before, now in listings):
        return segments
    if any(before[key] != now[key] for before, now in listings for key in before.keys() & now):
        return others
    keys = data.keys()
    fits = {x for x in others if _entries(x).keys() == keys[level_of(x.name) or "utterance"]}
    return segments | (others - fits)


def _entries(path: Path) -> dict[str, str]:
    """Nothing, if the file is missing or is no table."""
    try:
        return {key: value for _, key, value in read_entries(path, bare_keys=True)}
    except IvcError:
        return {}


def write_shards(parts: list[DataDir], out_dir: Destination) -> None:
    """OUT/1 to OUT/N. The further shards of an earlier split are put out of use."""
    later = takewhile(lambda n: (out_dir.path / f"{n}/utt2spk").exists(), count(len(parts) + 1))
    folders = out_dir.files(map(str, [*range(1, len(parts) + 1), *later]))
    for folder, part in zip(folders, parts, strict=False):
        write_data_dir(folder, part)
    spare = folders[len(parts) :]
    retire(out_dir.path, [path for folder in spare for path in tables_in(folder)])
    for folder in spare:
        if not folder.is_symlink() and not any(folder.iterdir()):
            folder.rmdir()


def tables_in(folder: Path) -> set[Path]:
    """The files with Kaldi's names, and every scp."""
    return {*table_files(folder), *folder.glob("[!.]*.scp")} if folder.is_dir() else set()


def retire(folder: Path, stale: Collection[Path], also_copy: Iterable[Path] = ()) -> None:
    """Move the `stale` files into a new backup folder."""
    if not (paths := sorted([*stale, *also_copy])):
        return
    backup = next(path for n in count(1) if not (path := folder / f".backup/{n}").exists())
    names = [path.relative_to(folder) for path in paths]
    for name in names:
        copy_file(folder / name, backup / name)
    for path in stale:
        path.unlink()
    log(f"{folder}: its earlier {', '.join(map(str, names))} went to {backup}")
