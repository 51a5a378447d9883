"""Kaldi's posterior records: for each frame, a list of (index, weight) pairs."""

import re
import struct

import numpy as np

from ivc_tools.arrays import Floats, Ints, Posteriors
from ivc_tools.errors import IvcError
from ivc_tools.io.streams import Stream, read_exactly

MAX_PADDED_PAIRS = 1 << 27

# In binary, each number follows a byte that gives its size.
_COUNT = struct.Struct("<bi")
_PAIR = np.dtype([("index_size", "i1"), ("index", "<i4"), ("size", "i1"), ("weight", "<f4")])
_DAMAGED = "not posteriors, or damaged ones; tables hold float matrices, vectors or posteriors"


def read_binary_posteriors(stream: Stream, frames: int) -> Posteriors:
    """The record that follows its count of frames."""
    counts, data, end = [], bytearray(), 0
    for left in range(frames, 0, -1):
        if end >= len(data):  # read on as far as the record surely goes
            data += read_exactly(stream, end - len(data) + left * _COUNT.size)
        _, count = _COUNT.unpack_from(data, end)
        if count < 0:
            raise IvcError(_DAMAGED)
        counts.append(count)
        end += _COUNT.size + count * _PAIR.itemsize
    data += read_exactly(stream, end - len(data))
    numbers = np.frombuffer(data, np.uint8).reshape(-1, _COUNT.size)
    if frames < 0 or (numbers[:, 0] != 4).any():
        raise IvcError(_DAMAGED)
    lengths = 1 + 2 * np.array(counts, int)
    pairs = np.delete(numbers.view("V5")[:, 0], lengths.cumsum() - lengths).view(_PAIR)
    return _padded(counts, pairs["index"], pairs["weight"])


def parse_posteriors(line: bytes) -> Posteriors:
    """A record in text: `[ 3 0.9 7 0.1 ] [ 3 1 ]`."""
    if not line.endswith(b"\n"):
        raise IvcError("truncated before the end of its line; make or copy it again")
    frame = re.compile(rb"\[([^\[\]]*)\]")
    frames = [words.split() for words in frame.findall(line)]
    if frame.sub(b"", line).strip() or any(len(words) % 2 for words in frames):
        raise IvcError(_DAMAGED)
    try:
        indices = np.array([int(word) for words in frames for word in words[::2]], np.int32)
        weights = np.array([float(word) for words in frames for word in words[1::2]], np.float32)
    except (ValueError, OverflowError):
        raise IvcError(_DAMAGED) from None
    return _padded([len(words) // 2 for words in frames], indices, weights)


def _padded(counts: list[int], indices: Ints, weights: Floats) -> Posteriors:
    width = max(counts, default=0)
    if len(counts) * width > MAX_PADDED_PAIRS:
        raise IvcError(f"{len(counts)} frames of up to {width} posteriors are too many; prune them")
    if (indices < 0).any():
        raise IvcError(_DAMAGED)
    used = np.arange(width) < np.array(counts, int)[:, None]
    padded = Posteriors(np.zeros(used.shape, np.int32), np.zeros(used.shape, np.float32))
    padded.indices[used], padded.weights[used] = indices, weights
    return padded


def encode_posteriors(posteriors: Posteriors, text: bool) -> bytes:
    """The record without its padding."""
    used = posteriors.weights != 0
    pairs = np.full(used.sum(), 4, _PAIR)
    pairs["index"], pairs["weight"] = posteriors.indices[used], posteriors.weights[used]
    counts = used.sum(axis=1).tolist()
    ends = np.cumsum(counts, dtype=int).tolist()
    frames = [pairs[end - count : end] for count, end in zip(counts, ends, strict=True)]
    if text:
        lists = ("".join(f"{pair['index']} {pair['weight']!s} " for pair in f) for f in frames)
        return ("".join(f"[ {words}] " for words in lists) + "\n").encode()
    body = b"".join(_COUNT.pack(4, len(frame)) + frame.tobytes() for frame in frames)
    return _COUNT.pack(4, len(frames)) + body
