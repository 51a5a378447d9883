"""The one file format for models, statistics, voices and mappings.

A file is the line `ivc-tools`, one line of JSON, and then the bytes of each array in turn. The JSON
gives the format's version, the kind of thing, its fields, and each array's type and shape. Loading
builds only the classes that the caller's type hints name: nothing in a file is ever run.
"""

import dataclasses
import json
import math
import types
import typing
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from ivc_tools.arrays import Bools, Floats, Ints
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.models.migrations import VERSION, migrate
from ivc_tools.io.output import atomic_write
from ivc_tools.io.streams import Stream, file_size, open_seekable

Stored = TypeVar("Stored")
FieldTypes = Callable[[dict[str, Any]], dict[str, Any]]
"""From the fields in a header, to type hints in place of those that their class leaves open."""

MAGIC = b"ivc-tools\n"
MAX_HEADER_BYTES = 1 << 24

_DTYPES = {"|b1", "|i1", "|u1", "<f2", "<f4", "<f8", "<i2", "<i4", "<i8", "<u2", "<u4", "<u8"}
_DTYPE_KINDS = {Floats: "f", Ints: "iu", Bools: "b"}


@dataclasses.dataclass(frozen=True)
class Header:
    """In `fields`, an array is `{"array": number}`, a dataclass or dict `{"kind":, "fields":}`."""

    kind: str
    fields: dict[str, Any]
    arrays: list[tuple[np.dtype[Any], tuple[int, ...]]]


def save(path: str | Path, obj: object) -> None:
    """Write a dataclass of arrays, numbers, strings, None, tuples, dicts and such dataclasses."""
    arrays: list[NDArray[Any]] = []
    with blaming(path):
        header = {"version": VERSION, **_encode(obj, arrays, type(obj).__name__)}
    header["arrays"] = [{"dtype": array.dtype.str, "shape": array.shape} for array in arrays]
    with atomic_write(path) as file:
        file.write(MAGIC + json.dumps(header).encode() + b"\n")
        for array in arrays:
            file.write(_bytes_of(np.ascontiguousarray(array)))


def load(path: str | Path, cls: type[Stored], field_types: FieldTypes | None = None) -> Stored:
    """Read what `save` wrote, which must be a `cls`."""
    obj: Stored = load_any(path, [cls], field_types)
    return obj


def load_any(
    path: str | Path, classes: Iterable[type], field_types: FieldTypes | None = None
) -> Any:
    """Read what `save` wrote, which must be of one of these classes."""
    kinds = {cls.__name__: cls for cls in classes}
    with _opened(path) as (header, file):
        if header.kind not in kinds:
            raise IvcError(
                f"is of kind {header.kind}, but {' or '.join(kinds)} is needed here; "
                "check the order of the arguments"
            )
        arrays = [np.empty(shape, dtype) for dtype, shape in header.arrays]
        for array in arrays:
            file.readinto(_bytes_of(array))  # type: ignore[attr-defined]
        cls, fields = kinds[header.kind], header.fields
        hints = typing.get_type_hints(cls) | (field_types(fields) if field_types else {})
        return cls(**_decode_fields(fields, hints, arrays))


def read_header(path: str | Path) -> Header:
    with _opened(path) as (header, _):
        return header


def is_stored(path: str | Path) -> bool:
    """Whether `path` is a file that `save` wrote."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def peek_kind(path: str | Path) -> str:
    """The name of the class that a file holds."""
    return read_header(path).kind


@contextmanager
def _opened(path: str | Path) -> Iterator[tuple[Header, Stream]]:
    """A file's header, checked against its size, and the file at its first array."""
    with open_seekable(path) as file, blaming(path):
        if file.read(len(MAGIC)) != MAGIC:
            raise IvcError("not an ivc-tools file; a Kaldi model needs import-kaldi first")
        try:
            header = _parse_header(file.readline(MAX_HEADER_BYTES))
            claimed = sum(dtype.itemsize * math.prod(shape) for dtype, shape in header.arrays)
            if claimed != (present := file_size(file) - file.tell()):
                raise IvcError(
                    f"truncated or damaged: its arrays take {claimed} bytes, and it has "
                    f"{present}; make or copy it again"
                )
            yield header, file
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            raise IvcError("the header is truncated or damaged; make or copy it again") from None


def _parse_header(line: bytes) -> Header:
    header = json.loads(line)
    migrate(header)
    arrays = [(array["dtype"], tuple(array["shape"])) for array in header["arrays"]]
    for dtype, shape in arrays:
        if dtype not in _DTYPES or not all(type(size) is int and size >= 0 for size in shape):
            raise ValueError
    if not str.isidentifier(header["kind"]):
        raise ValueError
    return Header(header["kind"], dict(header["fields"]), [(np.dtype(d), s) for d, s in arrays])


def _encode(value: Any, arrays: list[NDArray[Any]], name: str) -> Any:
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        fields = {name: _encode(getattr(value, name), arrays, name) for name in names}
        return {"kind": type(value).__name__, "fields": fields}
    if isinstance(value, dict):
        return {"kind": "dict", "fields": {k: _encode(v, arrays, k) for k, v in value.items()}}
    if isinstance(value, tuple):
        return [_encode(item, arrays, name) for item in value]
    _check_finite(value, name)
    if isinstance(value, np.ndarray):
        assert value.dtype.str in _DTYPES, f"{name} has type {value.dtype}"
        arrays.append(value)
        return {"array": len(arrays) - 1}
    return value.item() if isinstance(value, np.generic) else value


def _decode_fields(nodes: Any, hints: dict[str, Any], arrays: list[NDArray[Any]]) -> dict[str, Any]:
    return {name: _decode(node, hints[name], arrays, name) for name, node in dict(nodes).items()}


def _decode(node: Any, hint: Any, arrays: list[NDArray[Any]], name: str) -> Any:
    """The value that `node` stands for. A TypeError means that it does not fit `hint`."""
    form, options = typing.get_origin(hint), typing.get_args(hint)
    if form in (typing.Union, types.UnionType):
        for option in options[:-1]:
            try:
                return _decode(node, option, arrays, name)
            except TypeError:
                continue
        return _decode(node, options[-1], arrays, name)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        if node["kind"] != hint.__name__:
            raise TypeError
        return hint(**_decode_fields(node["fields"], typing.get_type_hints(hint), arrays))
    if isinstance(hint, dict):  # of the type of each entry to read
        return _decode_fields({key: node["fields"][key] for key in hint}, hint, arrays)
    if form is tuple and isinstance(node, list):
        items = options[:1] * len(node) if options[-1] is ... else options
        return tuple(_decode(*pair, arrays, name) for pair in zip(node, items, strict=True))
    if form is Literal and node in options:
        return node
    if hint is float and type(node) is int:
        return float(node)
    if hint in _DTYPE_KINDS or np.ndarray in (hint, form):
        node = arrays[node["array"]]
        if node.dtype.kind not in _DTYPE_KINDS.get(hint, "fiub"):
            raise TypeError
    elif type(node) is not hint or isinstance(node, list | dict):
        raise TypeError
    _check_finite(node, name)
    return node


def _check_finite(value: object, name: str) -> None:
    if isinstance(value, float | np.floating | np.ndarray):
        # Either extreme shows a NaN, and neither takes any memory.
        extremes = np.min(value, initial=0), np.max(value, initial=0)
        if not np.isfinite(extremes).all():
            raise IvcError(f"'{name}' holds NaN or infinity; check the data, and make it again")


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
