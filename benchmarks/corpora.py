"""Link the recordings that the docs' figures use, from public corpora as they were unpacked.

OUT/vcc2016 gets `enrol-a`, `enrol-b` and `test`; OUT/background the built-in model's training
speech; and OUT/acted `calm` and `raised`. Each of those has one folder a speaker.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.finding import find_audio
from ivc_tools.io.text import read_groups

BACKGROUND = Path(__file__).resolve().parents[1] / "conf/background-utterances"

VCC_SPEAKERS = "SF1 SF2 SF3 SM1 SM2 TF1 TF2 TM1 TM2 TM3"
VCC_SENTENCES = {
    "enrol-a": range(100001, 100025),
    "enrol-b": range(100082, 100106),
    "test": range(200001, 200009),
}
VCC_PAIRS = (
    "SF1 TF1, SF2 TF2, SF3 TF1, SF1 TM2, SF2 TM1, SF3 TM3, "
    "SM1 TF1, SM2 TF2, SM1 TF2, SM1 TM1, SM2 TM3, SM2 TM2"
)
ACTORS = "M1 W2 M3 W4 M5 W6"
MANNERS = {  # RAVDESS's codes of emotion and intensity, and of repetition
    "calm": (("01-01", "02-01", "02-02"), ("01", "02")),
    "raised": (("03-02", "05-02", "06-02"), ("01",)),
}

Links = Iterator[tuple[str, str]]
"""Where a recording goes, and its folder and name in the corpus. Neither has an extension."""


def vcc2016() -> Links:
    for speaker, (part, numbers) in product(VCC_SPEAKERS.split(), VCC_SENTENCES.items()):
        yield from ((f"vcc2016/{part}/{speaker}/{n}", f"{speaker}/{n}") for n in numbers)


def background(corpus: str) -> Links:
    for speaker, utterances in read_groups(BACKGROUND).items():
        number = speaker.removeprefix(corpus)
        for name in utterances if speaker.startswith(corpus) else ():
            if corpus == "ls":
                chapter = name.partition("-")[0]
                yield f"background/{speaker}/{number}-{name}", f"{chapter}/{number}-{name}"
            else:
                yield f"background/{speaker}/{speaker}-{name}", f"SPEAKER{number}/{name}"


def ravdess() -> Links:
    for actor, (manner, (emotions, repetitions)) in product(ACTORS.split(), MANNERS.items()):
        for name in map("-".join, product(emotions, ("01", "02"), repetitions)):
            yield f"acted/{manner}/{actor}/{name}", f"Actor_0{actor[1]}/03-01-{name}-0{actor[1]}"


CORPORA = {
    "vcc2016": vcc2016,
    "librispeech": partial(background, "ls"),
    "speechocean": partial(background, "so"),
    "ravdess": ravdess,
}


def link(links: Links, corpus: Path, out: Path) -> None:
    files = {f"{path.parent.name}/{path.stem}": path for path in find_audio(corpus)}
    places = dict(links)
    if missing := [name for name in places.values() if name not in files]:
        raise IvcError(
            f"{corpus}: lacks {len(missing)} of {len(places)} recordings, such as {missing[0]}; "
            "docs/results.md lists the archives to unpack there"
        )
    for folder in {(out / place).parent for place in places}:
        folder.mkdir(parents=True, exist_ok=True)
        for old in filter(Path.is_symlink, list(folder.iterdir())):
            old.unlink()
    for place, name in places.items():
        (out / f"{place}{files[name].suffix}").symlink_to(files[name].resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in CORPORA:
        parser.add_argument(f"--{name}", metavar="DIR")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    for name, links in CORPORA.items():
        if folder := getattr(args, name):
            link(links(), Path(folder).expanduser(), args.out)
    if args.vcc2016:
        (args.out / "vcc2016/pairs").write_text(VCC_PAIRS.replace(", ", "\n") + "\n")
        genders = (f"{name} {name[1].lower()}\n" for name in VCC_SPEAKERS.split())
        (args.out / "vcc2016/spk2gender").write_text("".join(genders))


if __name__ == "__main__":
    try:
        main()
    except IvcError as error:
        sys.exit(f"corpora.py: error: {error}")
