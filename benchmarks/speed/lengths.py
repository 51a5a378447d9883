"""How time and memory grow with a recording's length, by the commands and by the Python API."""

import sys
from pathlib import Path

from against_praat import RATE, learn, talk
from timing import heading, row, run

from ivc_tools.io.audio.encoding import write_audio
from ivc_tools.io.audio.pcm import to_pcm

LENGTHS = {"5 s": 5, "2 minutes": 120, "20 minutes": 1200}
FORMATS = "wav", "flac", "mp3", "ogg"


def by_api(call: str) -> str:
    reading = "x = soundfile.read('{}.wav', dtype='float32')"
    return f'{sys.executable} -c "import soundfile; from ivc_tools import api; {reading}; {call}"'


def table(parallel: Path) -> None:
    mapping = learn(parallel, "SF2", "TM2")
    for seconds in LENGTHS.values():
        for suffix in FORMATS:
            write_audio(f"{seconds}s.{suffix}", [0.8 * talk(parallel, "SF2", seconds)], RATE)
        Path(f"{seconds}s.raw").write_bytes(to_pcm(talk(parallel, "SF2", seconds)).tobytes())
    piped = f"--rate {RATE} <{{}}.raw >out.raw"
    scored = f"--input {{}}.wav --target '{parallel}/test/TM2'"
    jobs = {
        **{
            f"decoding {x}, in `extract-mfcc`": f"extract-mfcc {{}}.{x} ark:mfcc.ark"
            for x in FORMATS
        },
        "`enroll`": "ivc enroll {}.wav own.voice",
        "`api.enroll`": by_api("api.enroll([x])"),
        "`anonymize`": "ivc anonymize {}.wav nobody.wav",
        "`api.anonymize`": by_api("api.anonymize(*x)"),
        "`convert`, with the four controls": "ivc convert --pitch-shift 2 --formant-shift 2 "
        "--pitch-range 1.3 --tempo 1.2 {}.wav edited.wav",
        "`convert --target`": "ivc convert --target TM2.voice {}.wav {}-out.wav",
        "`api.convert`": by_api(f"api.convert(*x, api.load_mapping('{mapping}'))"),
        "`stream --mapping`": f"ivc stream --mapping {mapping} {piped}",
        "`stream --target`": f"ivc stream --target TM2.voice {piped}",
        "`api.stream`": by_api(f"api.stream(x[1], api.load_mapping('{mapping}')).push(x[0])"),
        "`evaluate`, without the extra": f"ivc evaluate --cache-dir= {scored} {{}}-out.wav",
        "`report`": f"ivc report --cache-dir= {scored} {{}}-out.wav page.html",
    }
    heading("CPU seconds, and MB", "Job", *LENGTHS, "Growth over the last step")
    for name, job in jobs.items():
        costs = [run(job.replace("{}", f"{seconds}s")) for seconds in LENGTHS.values()]
        cells = (f"{cost.cpu:.1f} ({cost.megabytes:.0f})" for cost in costs)
        row(name, *cells, f"{costs[-1].cpu / costs[-2].cpu:.1f}x")
