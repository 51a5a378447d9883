"""The docs' figures start from the public corpora, in the layout in which they unpack."""

import subprocess
import sys

from support import ROOT, run

SCRIPT = sys.executable, ROOT / "benchmarks/corpora.py"


def unpacked(part, speaker, name):
    """Where a recording lies in its download."""
    if part == "background" and speaker.startswith("so"):
        return f"WAVE/SPEAKER{speaker[2:]}/{name.partition('-')[2]}.WAV"
    if part == "background":
        return "dev-clean/{}/{}/{name}.flac".format(*name.split("-"), name=name)
    if part in ("calm", "raised"):
        return f"Actor_0{speaker[1]}/03-01-{name}-0{speaker[1]}.wav"
    return f"{'evaluation_all' if part == 'test' else 'vcc2016_training'}/{speaker}/{name}.wav"


def test_the_downloads_give_the_very_recordings_that_we_use(shared, tmp_path):
    ours = [path for path in (shared / "speech").rglob("*.*") if path.suffix in (".flac", ".opus")]
    for path in ours:
        link = tmp_path / "all" / unpacked(*path.with_suffix("").parts[-3:])
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    names = "vcc2016", "librispeech", "speechocean", "ravdess"
    run(*SCRIPT, *(f"--{name}=all" for name in names), "out", cwd=tmp_path)
    links = {path for path in (tmp_path / "out").rglob("*") if path.is_symlink()}
    assert len(links) == len(ours)
    for link in links:
        assert link.resolve().with_suffix("").parts[-3:] == link.with_suffix("").parts[-3:]
    for table in ("vcc2016/pairs", "vcc2016/spk2gender"):
        assert (tmp_path / "out" / table).read_text() == (shared / "speech" / table).read_text()


def test_a_part_that_was_not_unpacked_is_named(tmp_path):
    done = subprocess.run(
        [*SCRIPT, "--vcc2016", tmp_path, tmp_path], capture_output=True, text=True
    )
    assert "lacks 560 of 560 recordings, such as SF1/100001" in done.stderr
    assert done.returncode == 1
