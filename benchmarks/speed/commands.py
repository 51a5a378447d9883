"""What users call, on a small input and a large one: commands, the recipe and the Python API."""

import shutil
import sys
import time
from pathlib import Path

import click
import numpy as np
from timing import heading, in_turn, row, run

from ivc_tools import api
from ivc_tools.cli._main import ivc
from ivc_tools.conversion.methods import METHODS
from ivc_tools.io.audio.decoding import audio_header, read_audio
from ivc_tools.io.audio.encoding import write_audio

RATE = 16000

# Each reads what those before it wrote. {} is the folder of one size.
COMMANDS = """
make-data-dir {}/speech {}/data
validate-data-dir {}/data
split-data-dir {}/data 2 {}/split
extract-mfcc {}/data ark:{}/feats
detect-speech ark:{}/feats ark:{}/vad
copy-table --compress ark:{}/feats ark:{}/copy
ivc info ark:{}/feats
train-ubm --num-gauss 64 --num-iters 2 --vad ark:{}/vad ark:{}/feats {}/ubm
acc-ubm {}/ubm ark:{}/feats {}/stats
sum-stats {}/sum {}/stats {}/stats
update-ubm {}/ubm {}/sum {}/ubm2
train-tmatrix --ivector-dim 100 --num-iters 2 {}/ubm ark:{}/feats {}/extractor.mdl
acc-tmatrix {}/extractor.mdl ark:{}/feats {}/stats
update-tmatrix {}/extractor.mdl {}/stats {}/extractor2
export-kaldi {}/ubm {}/dubm
import-kaldi {}/dubm {}/ubm3
extract-ivectors {}/extractor.mdl ark:{}/feats ark:{}/iv
train-plda --speaker-dim 20 {}/data/utt2spk ark:{}/iv {}/plda.mdl
estimate-speakers {}/plda.mdl {}/data/spk2utt ark:{}/iv ark:{}/y
map-speaker {}/plda.mdl ark:{}/y a b ark:{}/iv ark:{}/mapped
measure-divergence {}/extractor.mdl ark:{}/iv ark:{}/mapped
convert-frames {}/extractor.mdl ark:{}/feats ark:{}/iv ark:{}/mapped ark:{}/new
estimate-pitch {}/speech/a {}/a.pitch
estimate-warp {}/speech/a {}/speech/b
mfcc-ar-synth --source-pitch {}/a.pitch --target-pitch {}/a.pitch {}/speech/a ark:{}/new {}/out
measure-ltas {}/speech/a {}/out
measure-distortion {}/speech/a {}/out
ivc evaluate --cache-dir= --input {}/speech/a --target {}/speech/b {}/out
ivc report --input {}/speech/a --target {}/speech/b {}/out {}/page.html
ivc enroll {}/speech/b {}/b.voice
ivc anonymize {}/speech/a {}/nobody
learn-mapping source.voice {}/b.voice {}/mapping
apply-mapping {}/mapping {}/speech/a {}/out
"""


def wav_files() -> list[str]:
    return [line.split()[1] for line in Path("wav.scp").read_text().splitlines()]


def enroll(parallel: Path) -> float:
    """Learn a pair from 24 sentences each, by every method. Gives the default's CPU seconds."""
    cost = run(
        f"ivc enroll '{parallel}/enrol-a/SM1' source.voice",
        f"ivc enroll '{parallel}/enrol-b/TF1' target.voice",
        "learn-mapping source.voice target.voice refined.mapping",
    )
    others = (name for name in METHODS if name != "refined")
    run(*(f"learn-mapping --method {m} source.voice target.voice {m}.mapping" for m in others))
    return cost.cpu


def conversion(parallel: Path) -> None:
    learning = enroll(parallel)
    speech = np.concatenate([read_audio(path)[0] for path in sorted(parallel.glob("*/SM1/*"))])
    for name, seconds in [("4s", 4), ("10min", 600), ("2h", 7200)]:
        write_audio(f"{name}.wav", [np.resize(speech, seconds * RATE)], RATE)
    columns = "4 s from cold, s", "10 minutes, × real time", "The same by the API", "MB"
    heading("`ivc convert` with a saved mapping, on one core at 16 kHz", "Method", *columns)
    for method in METHODS:
        command = f"ivc convert --mapping {method}.mapping {{}}.wav out.wav"
        (cold,), long = in_turn(3, command.format("4s")), run(command.format("10min"))
        start = time.process_time()
        api.convert(*read_audio("10min.wav"), api.load_mapping(f"{method}.mapping"))
        by_api = 600 / (time.process_time() - start)
        row(f"`{method}`", cold.seconds, 600 / long.cpu, by_api, round(long.megabytes))
    sentences(parallel)
    hours = run("ivc convert --mapping refined.mapping 2h.wav out.wav")
    print(f"\nTwo hours: {7200 / hours.cpu:.0f} times real time, in {hours.megabytes:.0f} MB.")
    print(f"Learning a pair from 24 sentences each: {learning:.1f} s.")


def sentences(parallel: Path) -> None:
    """Without a source, the files are pooled by speaker, and each pool gets a mapping."""
    folder = parallel / "enrol-b/SM1"
    seconds = sum(audio_header(path).seconds for path in folder.iterdir())
    columns = "With a mapping, × real time", "With only a target voice"
    heading(f"A folder of sentences, {seconds:.0f} s in all", "Method", *columns)
    for method in METHODS:
        routes = f"--mapping {method}.mapping", f"--method {method} --target target.voice"
        costs = in_turn(3, *(f"ivc convert {route} '{folder}' sentences" for route in routes))
        row(f"`{method}`", *(seconds / cost.cpu for cost in costs))


def every_command(parallel: Path) -> None:
    enroll(parallel)
    for size, count in [("small", 20), ("large", 400)]:
        shutil.rmtree(size, ignore_errors=True)
        for n, path in enumerate(wav_files()[:count]):
            (folder := Path(size, "speech", "abcd"[4 * n // count])).mkdir(
                parents=True, exist_ok=True
            )
            shutil.copy(path, folder)
    heading("Other commands, in CPU seconds", "Command", "20 utterances", "400 utterances", "MB")
    recipe = "ivc recipe --background {}/speech --source {}/speech/a --target {}/speech/b "
    recipe += "--input {}/speech/a --exp {}/exp"
    for command in [*COMMANDS.strip().splitlines(), recipe]:
        small, large = (run(command.replace("{}", size)) for size in ("small", "large"))
        name = command.removeprefix("ivc ").split()[0]
        row(f"`{name}`", small.cpu, large.cpu, round(large.megabytes))
    programs = Path(sys.executable).parent
    names = ["", *ivc.list_commands(click.Context(ivc))]
    slowest = max(
        cost.seconds for cost in in_turn(3, *(f"{programs}/ivc {n} --help" for n in names))
    )
    print(f"\nThe slowest `--help` takes {slowest:.3f} s.")
