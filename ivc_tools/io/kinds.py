"""The kinds of file that commands write, each known by its first or last bytes.

An output may replace a file of its own kind. Anything else may be a user's only copy.
"""

import os
import re
from typing import NamedTuple

_PEEK_BYTES = 8192

CONVERTED_COMMENT = "Converted speech, made by ivc-tools: not a real recording."


class Kind(NamedTuple):
    name: str
    start: bytes  # a pattern for how such a file starts,
    end: bytes = b"(?!)"  # or else for something near its end

    def fits(self, path: str) -> bool:
        with open(path, "rb") as file:  # noqa: PTH123
            head = file.read(_PEEK_BYTES)
            file.seek(max(0, file.seek(0, os.SEEK_END) - _PEEK_BYTES))
            tail = file.read()
        return bool(re.match(self.start, head) or re.search(self.end, tail))


def _stored(name: str, *classes: str) -> Kind:
    kinds = "|".join(classes).encode()
    return Kind(name, rb'ivc-tools\n\{"version": \d+, "kind": "(%b)"' % kinds)


_COMMENT = re.escape(CONVERTED_COMMENT[:28]).encode()  # all that an MP3's tag has room for
_KEY = rb"[^\x00-\x20]+"
_NUMBER = rb"-?(\d[\d.e+-]*|inf|nan)"

CONVERTED_AUDIO = Kind(
    "audio that ivc-tools wrote",
    rb"(?s)(RIFF|fLaC|OggS|FORM|NIST).{0,400}" + _COMMENT,
    rb"(?s)TAG.{94}%b.{3}\Z" % _COMMENT,
)
TABLE = Kind("a table", rb"(%b \n)*%b (\0B|\s*\[\s+[-\d\]]|[^\0\n]+:\d+(\[.*\])?\n)" % (_KEY, _KEY))
DURATIONS = Kind("a table of durations", rb"%b (\0B[\4\10]|%b ?\n)" % (_KEY, _NUMBER))
SCORES = Kind("a list of scores", rb"%b %b %b\n" % (_KEY, _KEY, _NUMBER))
TSV = Kind("a TSV file", rb"\w+(\t[\w ]+)+\n")
IMAGE = Kind("a picture", rb"(?s)\x89PNG|%PDF|(<\?xml.{0,400})?<svg")
PAGE = Kind("an HTML page", rb"(?i)\s*<(!doctype )?html")
KALDI_MODEL = Kind("a Kaldi model", rb"(\0B)?<(DiagGMM|FullGMM|IvectorExtractor|Plda)>")
UBM = _stored("a UBM", "Ubm")
EXTRACTOR = _stored("an i-vector extractor", "Extractor")
PLDA = _stored("a PLDA model", "Plda")
MODEL = _stored("a model", "Ubm", "Extractor", "Plda")
STATISTICS = _stored("a file of statistics", "UbmStats", "ExtractorStats")
PITCH = _stored("a pitch profile", "PitchProfile")
VOICE = _stored("a voice", "Voice")
MAPPING = _stored("a mapping", "Mapping")
