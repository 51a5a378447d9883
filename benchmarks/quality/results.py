"""Print the tables of docs/results.md and docs/anonymize.md. `make results` runs this.

WORK keeps the audio, and each row's whole output from `ivc evaluate`, with its intervals.
"""

import argparse
import csv
import os
import subprocess
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import controls
import pitch
import privacy
import rebuild_speech
import sets
from systems import IVC, convert, convert_with_no_source, stream

FORMS = {"mos": ".2f", "mcd_db": ".2f", "target_id": ".2f", "eer": ".2f"}
MAIN = "target_sim", "target_id", "eer", "mos", "cer", "mcd_db"
BRIEF = "target_sim", "mos", "cer"
CONDITIONS = {  # what is damaged, and the row's title
    "noise": ("target", "the target in babble and noise, 15 dB down"),
    "room": ("target", "the target in a room with 0.5 s of reverberation"),
    "phone": ("target", "the target by telephone"),
    "short": ("target", "five seconds of the target"),
    "opus": ("target", "the target in Opus at 12 kbit/s"),
    "clipping": ("target", "the target clipped by 12 dB"),
    "music": ("target", "the target over music, 15 dB down"),
    "noise-in": ("source input", "the source and the input in babble and noise"),
}
ABLATIONS = (
    ("sharpening", "clean"),
    ("restorer", "noise"),
    ("restorer", "room"),
    ("restorer", "phone"),
    ("source-detail", "phone"),
    ("completion", "short"),
)


def evaluate(test: sets.TestSet, system: Path, measures: tuple[str, ...], *options) -> list[dict]:
    (pairs := system.with_suffix(".pairs")).write_text("".join(f"{a} {b}\n" for a, b in test.pairs))
    command = [IVC, "evaluate", "--pairs", pairs, "--input", test.input, "--target", test.clean]
    command += ["--measures", ",".join(measures), *options, system]
    table = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    system.with_suffix(".tsv").write_text(table)
    rows = csv.DictReader(table.splitlines(), delimiter="\t")
    return [{name: float(row[name]) for name in measures} for row in rows]


def row(*cells) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells) -> None:
    print()
    row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def shown(scores: dict, sign: str = "") -> list[str]:
    return [format(value, sign + FORMS.get(name, ".3f")) for name, value in scores.items()]


class Tables:
    def __init__(self, corpora: Path, work: Path) -> None:
        self._corpora, self._work = corpora, work
        self._scores = cache(self._score)

    @cached_property
    def _vcc(self) -> sets.TestSet:
        return sets.vcc2016(self._corpora)

    @cached_property
    def _held_back(self) -> sets.TestSet:
        return sets.held_back(self._corpora, self._work / "held-back/speech")

    def _score(self, speakers: str, condition: str, without: str | None = None) -> dict:
        test = self._vcc if speakers == "vcc2016" else self._held_back
        folder = self._work / speakers / condition
        if condition != "clean":
            parts, damage = CONDITIONS[condition][0].split(), condition.removesuffix("-in")
            test = sets.damaged(test, parts, damage, folder)
        system = folder / (f"no-{without}" if without else "refined")
        return evaluate(test, convert(test, system, without=without), BRIEF)[0]

    def methods(self) -> None:
        test, out = self._vcc, self._work / "methods"

        def scores(system, test=test, *options):
            return evaluate(test, system, MAIN, "--reference", test.input, *options)

        refined = convert(test, out / "refined")
        heading("System", *MAIN)
        unconverted, default, target = scores(refined, test, "--baselines")
        row("no conversion", *shown(unconverted))
        for method, title in ("vtln", "baseline"), ("ivector", "method"):
            found = scores(convert(test, out / method, method))[0]
            row(f"`{method}`, the paper's {title}", *shown(found))
        row("`refined`", *shown(default))
        for name, title in ("within", "within one sex"), ("across", "across the sexes"):
            pairs = [(a, b) for a, b in test.pairs if (a[1] == b[1]) == (name == "within")]
            (link := out / name).unlink(missing_ok=True)
            link.symlink_to(refined.name)
            row(f"the same, {title}", *shown(scores(link, replace(test, pairs=pairs))[0]))
        for name, title in ("folder", "a folder of eight"), ("file", "each file alone"):
            system = convert_with_no_source(test, out / name, each_file=name == "file")
            row(f"the same, with no `--source`, for {title}", *shown(scores(system)[0]))
        row("the target reading the same sentence", *shown(target))

    def damage(self, speakers: str = "vcc2016") -> None:
        heading(speakers, *BRIEF)
        for condition, (_, title) in ({"clean": (None, "clean")} | CONDITIONS).items():
            row(title, *shown(self._scores(speakers, condition)))

    def parts(self) -> None:
        heading("Part", "Damage", *BRIEF)
        for part, condition in ABLATIONS:
            whole = self._scores("vcc2016", condition)
            less = self._scores("vcc2016", condition, part)
            row(part, condition, *shown({name: whole[name] - less[name] for name in BRIEF}, "+"))

    def live(self) -> None:
        heading("Streamed", *BRIEF)
        for name, test in ("vcc2016", self._vcc), ("held-back", self._held_back):
            for learning, title in (False, "`--mapping`"), (True, "`--target`"):
                system = stream(test, self._work / "live" / f"{name}-{learning}", learning)
                row(f"{name}, {title}", *shown(evaluate(test, system, BRIEF)[0]))

    def controls(self) -> None:
        heading("Control", "Measured", "mos", "Praat: measured", "mos")
        for cells in controls.rows(self._vcc.input, self._work / "controls"):
            row(*cells)

    def listed(self, rows) -> None:
        """A table from one of the generators in privacy.py."""
        for number, (title, scores) in enumerate(rows(self._corpora, self._work / "privacy")):
            if number == 0:
                heading("", *scores)
            row(title, *shown(scores))

    def words(self) -> None:
        speakers = sorted(self._vcc.clean.iterdir())
        found = [rebuild_speech.attack(speakers, count) for count in (1, 3)]
        found.append(rebuild_speech.attack(speakers[::5], 12))
        heading("Words recovered from", "1 sentence", "3 sentences", "12 sentences")
        for route in found[0]:
            row(route, *("{:.0%} ({:.0%})".format(*each[route]) for each in found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="as benchmarks/corpora.py lays them out")
    parser.add_argument("work", type=Path)
    parser.add_argument("tables", nargs="*", help="by default, all that the corpora allow")
    args = parser.parse_args()
    tables = Tables(args.corpora, args.work)
    known = {  # what each needs, and what prints it
        "methods": ("vcc2016", tables.methods),
        "damage": ("vcc2016", tables.damage),
        "held-back": ("background/ls226", lambda: tables.damage("held-back")),
        "live": ("background/ls226", tables.live),
        "controls": ("vcc2016", tables.controls),
        "parts": ("vcc2016", tables.parts),
        "words": ("vcc2016", tables.words),
        "privacy": ("background/ls121", lambda: tables.listed(privacy.attacks)),
        "verifier": ("background/ls121", lambda: tables.listed(privacy.retrained_verifier)),
        "invented": ("background/ls121", lambda: tables.listed(privacy.invented_voices)),
        "raised-pitch": ("acted", lambda: pitch.raised_voices(args.corpora / "acted")),
        "enrolled-pitch": ("background", lambda: pitch.readers(args.corpora / "background")),
    }
    possible = [name for name, (needed, _) in known.items() if (args.corpora / needed).exists()]
    if not possible:
        parser.error(f"{args.corpora} holds no corpus; docs/results.md says which to give")
    if impossible := set(args.tables) - set(possible):
        parser.error(f"no table {impossible.pop()}; these corpora give {', '.join(possible)}")
    for name in args.tables or possible:
        known[name][1]()


if __name__ == "__main__":
    main()
