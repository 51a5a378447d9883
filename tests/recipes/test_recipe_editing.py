"""The recipe as a Kaldi user takes it apart: steps by hand, a copy, and another installation."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from recipe_support import audio_in
from support import ROOT, ivc, refused
from voices import DEMO

from ivc_tools.io.models.folder import load_model
from ivc_tools.io.models.stored import load
from ivc_tools.models.extractor import Extractor
from ivc_tools.pipelines.recipe.settings import read_settings

STEPS = ROOT / "recipes/app/steps"


def follow_the_manual(words, folder):
    """Run the block of docs/recipe.md that holds `words`."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/recipe.md").read_text(), re.S)
    (block,) = (block for block in blocks if words in block)
    (folder / "corpus").symlink_to(DEMO / "enrol")
    env = os.environ | {"PATH": f"{ROOT / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["bash", "-euc", block], cwd=folder, env=env, check=True)


def test_the_off_line_steps_run_by_hand(tmp_path):
    follow_the_manual("make_model.sh", tmp_path)
    model = load_model(tmp_path / "exp")
    assert (model.extractor.loadings.shape, model.plda.speaker_dim) == ((16, 30, 10), 2)
    assert (tmp_path / "exp/ubm/log/acc.2.4.log").exists()


def test_a_step_is_swapped_for_a_plain_script(tmp_path):
    follow_the_manual("--copy-to mine", tmp_path)
    ubm = load(tmp_path / "mine/exp/work/tmatrix/final.mdl", Extractor).ubm
    assert (ubm.num_gauss, ubm.full) == (8, True)


def test_run_sh_takes_up_a_step_that_was_run_by_hand(recipe):
    recipe.run("--stop-stage", "1")
    folders = recipe.exp / "work/background_mfcc", recipe.exp / "work/ubm"
    step = [STEPS / "train_ubm.sh", "--num_gauss=4", "--num-iters", "2", *folders]
    assert recipe.launch(step).wait() == 0, recipe.said
    assert recipe.run("--stop-stage", "2") == []


@pytest.mark.parametrize("script", sorted(STEPS.iterdir()), ids=lambda script: script.name)
def test_every_step_has_a_usage_line(script):
    usage = subprocess.check_output([script, "--help"], text=True).splitlines()[0]
    assert re.fullmatch(rf"Usage: {script.name} \[OPTIONS\]( [A-Z_]+)+ DIR", usage)
    for misuse, complaint in ([["x"], usage], [["--nope", "1"], "--nope: no such option"]):
        done = subprocess.run([script, *misuse], capture_output=True, text=True)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert complaint in done.stderr


@pytest.mark.parametrize("kind", ["ubm", "tmatrix", "plda"])
def test_the_defaults_of_a_step_are_those_of_the_recipe(kind):
    usage = subprocess.check_output([STEPS / f"train_{kind}.sh", "--help"], text=True)
    defaults = dict(re.findall(r"--([a-z-]+)=([a-z0-9]+)", usage.replace("num-it", f"{kind}-it")))
    assert len(defaults) >= 2
    assert defaults.items() <= read_settings(ROOT / "conf", []).items()


def test_the_recipe_can_be_copied_out(tmp_path):
    assert ivc("recipe", "--where").stdout.decode() == f"{ROOT}/recipes/app\n"
    ivc("recipe", "--copy-to", tmp_path)
    env = os.environ | {"IVC_BIN": str(ROOT / "bin")}
    usage = subprocess.check_output([tmp_path / "recipes/app/run.sh", "--help"], env=env)
    assert usage == ivc("recipe").stdout
    assert usage.startswith(b"Usage: run.sh ")
    assert "exists already" in refused("recipe", "--copy-to", tmp_path)


def test_an_edited_step_is_redone_alone(finished, unbroken, tmp_path, monkeypatch):
    ivc("recipe", "--copy-to", tmp_path)
    app = tmp_path / "recipes/app"
    monkeypatch.setattr(finished, "program", [app / "run.sh"])
    (app / "cmd.sh").write_text("export cmd='local --max-jobs-run 1'\n")
    assert finished.run("--out", tmp_path / "out") == []
    step = app / "steps/synthesise.sh"
    step.write_text(step.read_text().replace('--warp="$warp"', "--warp=0.1"))
    assert finished.run("--out", tmp_path / "out") == ["mfcc-ar-synth"]
    assert audio_in(tmp_path / "out")["new-0.wav"] != unbroken.audio["new-0.wav"]


def test_an_installed_package_runs_without_executable_bits_and_an_upgrade_redoes_it(recipe):
    site, scripts = recipe.folder / "site packages", recipe.folder / "scripts"
    package = shutil.copytree(ROOT / "ivc_tools", site / "ivc_tools")
    for name in ("recipes", "conf"):
        shutil.copytree(ROOT / name, package / name, copy_function=shutil.copyfile)
    scripts.mkdir()
    launcher = scripts / "ivc"
    launcher.write_text(f"#!{sys.executable}\nfrom ivc_tools.cli._main import main\nmain()\n")
    launcher.chmod(0o755)
    del recipe.env["IVC_BIN"]
    recipe.env["PYTHONPATH"], recipe.program = str(site), [launcher, "recipe"]
    recipe.run("--method", "vtln")
    log = (recipe.exp / "work/input_mfcc/log/mfcc.1.log").read_text()
    assert f"{package}/recipes/" in log
    assert f" {launcher} extract-mfcc " in log

    before = audio_in(recipe.exp / "converted")
    with (package / "conversion/prosody.py").open("a") as code:
        code.write("OUTPUT_RANGE = (40.0, 150.0)\n")
    recipe.run("--method", "vtln")
    assert audio_in(recipe.exp / "converted")["new-0.wav"] != before["new-0.wav"]
