"""The options that define a kind of MFCC, under Kaldi's names."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ivc_tools.errors import IvcError

WINDOWS = ("povey", "hamming", "hanning", "sine", "blackman", "rectangular")
BOOLEANS = {"true": True, "t": True, "1": True, "": True, "false": False, "f": False, "0": False}

# Options of compute-mfcc-feats that change nothing here: we always resample, and never run online.
IGNORED = ("allow_downsample", "allow_upsample", "debug_mel", "max_feature_vectors")


def option(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class FrontEnd:
    """The defaults suit conversion. `KALDI_DEFAULTS` has those of compute-mfcc-feats."""

    sample_frequency: float = option(16000.0, "Audio is resampled to this rate, in Hz.")
    frame_length: float = option(25.0, "In milliseconds.")
    frame_shift: float = option(10.0, "In milliseconds.")
    snip_edges: bool = option(False, "Keep only the frames that fit wholly in the audio.")
    normalize_level: bool = option(True, "Bring each recording to one level. Not in Kaldi.")
    dither: float = option(0.0, "The deviation of added noise, on the 16-bit scale.")
    remove_dc_offset: bool = option(True, "Subtract each frame's mean.")
    preemphasis_coefficient: float = option(0.97, "From 0 to 1.")
    window_type: str = option("povey", f"One of {', '.join(WINDOWS)}.")
    blackman_coeff: float = option(0.42, "The constant of the Blackman window.")
    round_to_power_of_two: bool = option(True, "Pad frames to a power of two for the FFT.")
    num_mel_bins: int = option(40, "Triangular mel filters.")
    low_freq: float = option(20.0, "The filterbank's lower edge, in Hz.")
    high_freq: float = option(0.0, "Its upper edge. From 0 down, an offset from Nyquist.")
    num_ceps: int = option(30, "Cepstra, with c0.")
    cepstral_lifter: float = option(22.0, "0 turns liftering off.")
    use_energy: bool = option(False, "Put log energy in place of c0.")
    raw_energy: bool = option(True, "Take that energy before pre-emphasis and the window.")
    energy_floor: float = option(0.0, "A floor on that energy.")
    htk_compat: bool = option(False, "Put c0 or the energy last.")
    subtract_mean: bool = option(False, "Subtract each utterance's mean cepstrum.")

    def __post_init__(self) -> None:
        def need(condition: bool, name: str, rule: str) -> None:
            if not condition:
                raise IvcError(f"{self.option(name)} must be {rule}")

        for name, value in vars(self).items():
            need(isinstance(value, str) or math.isfinite(value), name, "finite")
        need(4000 <= self.sample_frequency <= 96000, "sample_frequency", "from 4000 to 96000")
        need(2 <= self.frame_length <= 500, "frame_length", "from 2 to 500")
        need(1 <= self.frame_shift <= 500, "frame_shift", "from 1 to 500")
        need(0 <= self.dither <= 32768, "dither", "from 0 to 32768")
        need(0 <= self.preemphasis_coefficient <= 1, "preemphasis_coefficient", "from 0 to 1")
        need(self.window_type in WINDOWS, "window_type", f"one of {', '.join(WINDOWS)}")
        need(3 <= self.num_mel_bins <= 512, "num_mel_bins", "from 3 to 512")
        need(1 <= self.num_ceps <= self.num_mel_bins, "num_ceps", "from 1 to --num-mel-bins")
        need(0 < self.upper_edge <= self.rate / 2, "high_freq", "within the Nyquist frequency")
        need(0 <= self.low_freq < self.upper_edge, "low_freq", "from 0 to below --high-freq")

    @property
    def rate(self) -> int:
        return round(self.sample_frequency)

    @property
    def window_size(self) -> int:
        return int(self.rate * 0.001 * self.frame_length)

    @property
    def hop(self) -> int:
        return int(self.rate * 0.001 * self.frame_shift)

    @property
    def fft_size(self) -> int:
        size = self.window_size
        return 1 << (size - 1).bit_length() if self.round_to_power_of_two else size

    @property
    def upper_edge(self) -> float:
        return self.high_freq if self.high_freq > 0 else self.rate / 2 + self.high_freq

    def option(self, name: str) -> str:
        value = getattr(self, name)
        text = f"{value:.10g}" if isinstance(value, float) else str(value).lower()
        return f"--{name.replace('_', '-')}={text}"

    def __str__(self) -> str:
        return " ".join(self.option(each.name) for each in fields(self))

    def require_same(self, other: "FrontEnd", mine: str, theirs: str) -> None:
        """Refuse another front end, naming the owners of both and what differs."""
        if names := [name for name, value in vars(self).items() if value != getattr(other, name)]:
            ours, others = (" ".join(map(side.option, names)) for side in (self, other))
            raise IvcError(
                f"the front ends differ: {mine} has {ours}, but {theirs} has {others}; "
                "give extract-mfcc the same options throughout"
            )

    def require_invertible(self) -> None:
        """Refuse cepstra from which the spectrum cannot be had back."""
        for name in ("use_energy", "htk_compat", "subtract_mean"):
            if getattr(self, name):
                raise IvcError(
                    f"MFCCs made with {self.option(name)} cannot be turned back into speech; "
                    "conversion needs that option false"
                )


KALDI_DEFAULTS = FrontEnd(
    snip_edges=True,
    normalize_level=False,
    dither=1.0,
    num_mel_bins=23,
    num_ceps=13,
    use_energy=True,
)


def parse_front_end(options: Iterable[str]) -> FrontEnd:
    """What compute-mfcc-feats would make of these `--name=value` options."""
    types = {name: type(value) for name, value in vars(KALDI_DEFAULTS).items()}
    values: dict[str, Any] = {}
    for text in options:
        name, _, value = text.lower().removeprefix("--").partition("=")
        name = name.replace("-", "_")
        if name in IGNORED:
            continue
        if name not in types:
            raise IvcError(f"{text} is not an option of extract-mfcc; remove it")
        try:
            values[name] = BOOLEANS[value] if types[name] is bool else types[name](value)
        except (KeyError, ValueError):
            raise IvcError(f"{text} needs a value of type {types[name].__name__}") from None
    return replace(KALDI_DEFAULTS, **values)
