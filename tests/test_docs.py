"""The manual's commands run, and its links lead somewhere."""

import os
import re
import subprocess

import pytest
from support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "ivc_tools/data/README.md"]


def test_the_tutorial(tmp_path):
    (tmp_path / "demo").symlink_to(ROOT / "demo")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    env = os.environ | {"PATH": f"{ROOT / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        ["bash", "-euc", "\n".join(blocks).replace(" && ", "\n")], cwd=tmp_path, env=env, check=True
    )
    for name in ("as-her/33.wav", "report.html", "two.flac", "by-my-model/31.wav"):
        assert (tmp_path / "exp/tutorial" / name).stat().st_size


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
