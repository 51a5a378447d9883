"""Arrays that are costly to compute and too many to keep in memory, for many passes."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar, cast

import numpy as np

from ivc_tools.io.streams import scratch_space

Item = TypeVar("Item", bound=tuple[Any, ...])


class Spool(Generic[Item]):
    """Iterates `items`, tuples of arrays, any number of times: from disk after the first."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = iter(items)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._offsets = [0]
        self._layouts: list[tuple[Any, list[tuple[tuple[int, ...], np.dtype[Any]]]]] = []

    def __enter__(self) -> "Spool[Item]":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.raw.close()  # what a full disk left in the buffer is of no more use

    def __iter__(self) -> Iterator[Item]:
        position = 0
        while True:
            if position < len(self._layouts):
                yield self._read(position)
            elif (item := next(self._items, None)) is not None:
                self._append(item)
                yield item
            else:
                return
            position += 1

    def _append(self, item: Item) -> None:
        arrays = [np.asarray(array, order="C") for array in item]
        with scratch_space():
            self._file.seek(self._offsets[-1])
            for array in arrays:
                self._file.write(array.reshape(-1).view(np.uint8).data)
            self._file.flush()
        self._offsets.append(self._file.tell())
        rebuild = getattr(type(item), "_make", tuple)  # a NamedTuple stays one
        self._layouts.append((rebuild, [(array.shape, array.dtype) for array in arrays]))

    def _read(self, position: int) -> Item:
        rebuild, layout = self._layouts[position]
        arrays = [np.empty(shape, dtype) for shape, dtype in layout]
        self._file.seek(self._offsets[position])
        for array in arrays:
            self._file.readinto(array.reshape(-1).view(np.uint8).data)
        return cast(Item, rebuild(arrays))
