"""From a table of audio to a table of MFCCs, as Kaldi's compute-mfcc-feats goes."""

from contextlib import ExitStack
from dataclasses import replace

from ivc_tools.arrays import Floats
from ivc_tools.dsp.front_end import FrontEnd, VtlnWarp
from ivc_tools.dsp.mfcc import extract_mfcc, mel_filterbank
from ivc_tools.errors import IvcError, blaming
from ivc_tools.io.datadir.utterances import Utterance, Utterances
from ivc_tools.io.output import open_output
from ivc_tools.io.specifiers import parse_wspecifier
from ivc_tools.io.tables.table import write_table
from ivc_tools.io.text import read_map
from ivc_tools.pipelines.batch import outcomes
from ivc_tools.progress import log


class Warps:
    """Each utterance's VTLN warp: `default`, or the factor that `vtln_map` has for it."""

    def __init__(self, default: VtlnWarp, vtln_map: str | None, utt2spk: str | None) -> None:
        self.default, self._vtln_map = default, vtln_map
        self._factors = read_map(vtln_map) if vtln_map else {}
        self._speakers = read_map(utt2spk) if utt2spk else {}

    def of(self, key: str) -> VtlnWarp:
        if not self._vtln_map:
            return self.default
        owner = self._speakers.get(key, key)
        try:
            return replace(self.default, factor=float(self._factors[owner]))
        except (KeyError, ValueError):
            raise IvcError(
                f"{self._vtln_map}: has no warp factor for '{owner}'; add one, or check --utt2spk"
            ) from None


def write_mfccs(
    wavs: Utterances,
    feats: str,
    front_end: FrontEnd,
    warps: Warps,
    *,
    min_duration: float,
    utt2dur: str | None,
    threads: int,
) -> None:
    mel_filterbank(front_end, warps.default)  # refuses an impossible one now, and only once

    def analyse(utterance: Utterance) -> tuple[str, float, Floats]:
        (samples, rate), warp = utterance.load(), warps.of(utterance.key)
        with blaming(f"key '{utterance.key}'"):
            return utterance.key, len(samples) / rate, extract_mfcc(samples, rate, front_end, warp)

    with ExitStack() as stack:
        durations = stack.enter_context(open_output(_archive(utt2dur))) if utt2dur else None
        write = stack.enter_context(write_table(feats, {"front_end": str(front_end)}))
        for outcome in outcomes(analyse, wavs, threads):
            if isinstance(outcome, IvcError):
                if not wavs.permissive:
                    raise outcome
                log(f"skipped {outcome}")
                continue
            key, seconds, mfcc = outcome
            if seconds < min_duration:
                log(f"skipped key '{key}': its {seconds:.3g} s are less than --min-duration")
                continue
            write(key, mfcc)
            if durations:
                durations.write(f"{key} {seconds:.7g}\n".encode())


def _archive(wspecifier: str) -> str:
    """Durations are always text, which Kaldi reads wherever it reads binary."""
    parsed = parse_wspecifier(wspecifier)
    if parsed.script:
        raise IvcError(f"{wspecifier}: durations have no scp; write ark,t:FILE")
    return parsed.archive
