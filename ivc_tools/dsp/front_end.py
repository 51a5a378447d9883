"""The options that define a kind of MFCC, under Kaldi's names."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from fnmatch import fnmatch
from typing import Any

from ivc_tools.errors import IvcError

WINDOWS = ("povey", "hamming", "hanning", "sine", "blackman", "rectangular")
BOOLEANS = {"true": True, "t": True, "1": True, "": True, "false": False, "f": False, "0": False}

# Options of compute-mfcc-feats that change nothing here: we always resample, and never run online.
IGNORED = ("allow_downsample", "allow_upsample", "debug_mel", "max_feature_vectors")
_NOT_THE_FRONT_END = ("channel", "min_duration", "print_args", "verbose", "vtln_high", "vtln_low")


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
        need(4000 <= self.sample_frequency <= 192000, "sample_frequency", "from 4000 to 192000")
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

    def summary(self, defaults: "FrontEnd") -> str:
        changed = " ".join(map(self.option, self._differences(defaults)))
        whose = "Kaldi's" if defaults == KALDI_DEFAULTS else "ivc's"
        return f"{self.num_ceps} cepstra, by {whose} defaults" + (changed and f" with {changed}")

    def _differences(self, other: "FrontEnd") -> list[str]:
        return [name for name, value in vars(self).items() if value != getattr(other, name)]

    def require_same(self, other: "FrontEnd", mine: str, theirs: str) -> None:
        """Refuse another front end, naming the owners of both and what differs."""
        if names := self._differences(other):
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


@dataclass(frozen=True)
class VtlnWarp:
    """Kaldi's piecewise linear warp of the filterbank. Each speaker may have one."""

    factor: float = 1.0
    low: float = 100.0  # Hz: frequencies from here
    high: float = -500.0  # to here are divided by the factor. Below 0, an offset from Nyquist.

    def knots(self, front_end: FrontEnd) -> tuple[list[float], list[float]]:
        """Four frequencies, and where each goes. The filterbank's edges stay."""
        high = self.high + (front_end.rate / 2 if self.high < 0 else 0)
        bends = self.low * max(1, self.factor), high * min(1, self.factor)
        edges = front_end.low_freq, front_end.upper_edge
        if not (edges[0] < self.low < high < edges[1] and bends[0] < bends[1] and self.factor > 0):
            raise IvcError(
                f"cannot warp by {self.factor}; give a factor near 1, "
                "with --vtln-low and --vtln-high between --low-freq and --high-freq"
            )
        return [edges[0], *bends, edges[1]], [edges[0], *(x / self.factor for x in bends), edges[1]]


NO_WARP = VtlnWarp()


def is_kaldis(name: str, options: Iterable[str]) -> bool:
    """Whether an option file is a Kaldi mfcc.conf, whose gaps Kaldi's defaults fill.

    It is if it is named like one, or if it changes more than the rate of Kaldi's features or ours.
    """
    of_features = (x for x in options if _field_name(x) in vars(KALDI_DEFAULTS))
    values = _parse_values(x for x in of_features if _field_name(x) != "sample_frequency")
    changes = any(values.items() - vars(side).items() for side in (KALDI_DEFAULTS, FrontEnd()))
    return changes or fnmatch(name.lower(), "mfcc*.conf")


def parse_front_end(options: Iterable[str]) -> FrontEnd:
    """What compute-mfcc-feats would make of these `--name=value` options."""
    return replace(KALDI_DEFAULTS, **_parse_values(options))


def _field_name(option: str) -> str:
    return option.lower().removeprefix("--").partition("=")[0].replace("-", "_")


def _parse_values(options: Iterable[str]) -> dict[str, Any]:
    types = {name: type(value) for name, value in vars(KALDI_DEFAULTS).items()}
    values: dict[str, Any] = {}
    for text in options:
        name, value = _field_name(text), text.lower().partition("=")[2]
        if name in (*IGNORED, *_NOT_THE_FRONT_END):
            continue
        if name not in types:
            raise IvcError(f"{text} is not an option of extract-mfcc; remove it")
        try:
            values[name] = BOOLEANS[value] if types[name] is bool else types[name](value)
        except (KeyError, ValueError):
            raise IvcError(f"{text} needs a value of type {types[name].__name__}") from None
    return values
