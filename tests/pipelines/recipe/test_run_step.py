"""`ivc run-step` on toy scripts: when a step is due, and what it may find in its folder."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from support import attempt, ivc, refused

from ivc_tools.pipelines.recipe import checksums

TOY = """#!/usr/bin/env bash
dir=${*: -1}
echo >>runs
ls "$dir" >found
cat "$(dirname "$0")/../local/words.txt" >"$dir/result"
touch "$dir/0.mdl"
eval "${THEN-}"
"""


@pytest.fixture(autouse=True)
def toy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"app/steps/toy.sh": TOY, "app/local/words.txt": "a", "in": "b", "x.conf": "c"}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def runs(*args, flags=(), then=""):
    """Whether the script ran."""
    Path("runs").unlink(missing_ok=True)
    ivc("run-step", *flags, "--", "app/steps/toy.sh", *args, env=os.environ | {"THEN": then})
    return Path("runs").exists()


@pytest.mark.parametrize(
    "name", ["in", "x.conf", "app/steps/toy.sh", "app/local/words.txt", "exp/toy/result"]
)
def test_a_step_is_due_when_the_content_of_a_file_changes(name):
    args = "--config", "x.conf", "in", "exp/toy"
    assert runs(*args)
    Path(name).touch()
    assert not runs("--nj=4", "--cmd", "slurm --mem 1G", *args)
    Path(name).write_text(Path(name).read_text() + "\n")
    assert runs(*args)
    assert "0.mdl" not in Path("found").read_text()


def test_what_an_scp_points_to_counts(tmp_path):
    Path("data").mkdir()
    Path("data/feats.scp").write_text("a in:0\n")
    assert runs("data", "out")
    assert not runs("data", "out")
    Path("in").write_text("other")
    assert runs("data", "out")


def test_a_command_that_fails_here_cannot_show_that_nothing_changed():
    Path("data").mkdir()
    Path("data/wav.scp").write_text("a false |\n")
    assert runs("data", "out")
    assert runs("data", "out")


def test_a_folder_of_the_users_is_not_taken_for_scratch_space():
    Path("out/scratch").mkdir(parents=True)
    assert "no step made" in refused("run-step", "--", "app/steps/toy.sh", "in", "out")
    assert [path.name for path in Path("out").iterdir()] == ["scratch"]


def test_other_settings_get_another_folder_and_a_moved_one_is_not_used():
    def folder(seed, *flags, parent="exp"):
        step = "--", "app/steps/toy.sh", "--seed", seed, "in", f"{parent}/toy"
        return Path(os.fsdecode(ivc("run-step", "--numbered", *flags, *step).stdout.strip())).name

    assert [folder(1), folder(2), folder(1), folder(3, "--check")] == ["toy", "toy-2", "toy", ""]
    assert Path("runs").read_text() == "\n\n"
    assert json.loads(Path("exp/toy-2/provenance.json").read_text())["settings"] == {"seed": "2"}
    shutil.move("exp", "moved")
    assert folder(1, parent="moved") == "toy-3"


def test_checkpoints_are_lent_only_where_the_iterations_alone_differ():
    for options, lent in (("2 --seed 0", False), ("3 --seed 0", True), ("3 --seed 1", False)):
        assert runs("--num-iters", *options.split(), "in", "exp/toy", flags=["--numbered"])
        assert ("0.mdl" in Path("found").read_text()) == lent


def test_a_skipped_stage_keeps_a_result_that_was_changed_by_hand():
    runs("in", "toy")
    Path("toy/result").write_text("mine")
    assert ivc("run-step", "--check", "--", "app/steps/toy.sh", "in", "toy").stdout
    assert Path("toy/result").read_text() == "mine"


@pytest.mark.parametrize(
    ("then", "complaint"),
    [("exit 3", "toy.sh failed: its status is 3"), ("echo more >>in", "changed while it ran")],
)
def test_a_step_that_goes_wrong_is_not_taken_for_done(then, complaint):
    step = "run-step", "--", "app/steps/toy.sh", "in", "toy"
    assert complaint in attempt(*step, env=os.environ | {"THEN": then}).stderr
    assert "toy: is unfinished" in refused("run-step", "--", "app/steps/toy.sh", "toy", "next")
    Path("in").write_text("b")
    assert runs("in", "toy")


def test_a_step_may_run_jobs_as_in_kaldi():
    runners = Path(__file__).parents[3] / "recipes/runners"
    env = {
        "PATH": f"{runners}:{os.environ['PATH']}",
        "THEN": '$2 JOB=1:2 "$dir/log/x.JOB.log" ls no-JOB',
    }
    step = "run-step", "--", "app/steps/toy.sh", "--cmd", "local", "in", "toy"
    assert "toy.sh failed: ls: " in refused(*step, env=os.environ | env)


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ("in app", "holds files that no step made"),
        ("app app", "is, or holds, an input"),
        ("app/local/words.txt app/local", "is, or holds, an input"),
        ("nowhere toy", "nowhere: not found"),
        ("in a,b", "cannot hold a comma"),
        ("--seed", "--seed has no value"),
    ],
)
def test_refusals(args, complaint):
    assert complaint in refused("run-step", "--", "app/steps/toy.sh", *args.split())
    assert not Path("runs").exists()


def test_the_cache_spares_a_read_but_sees_a_file_whose_date_was_put_back(monkeypatch):
    monkeypatch.setattr(checksums, "CLOCK_TICK_NS", 0)
    cache, dates = checksums.ChecksumCache(Path("cache"), "run"), Path("in").stat()
    before = cache.of(["in"])
    with monkeypatch.context() as patch:
        patch.delattr(checksums, "of_content")
        assert cache.of(["in"]) == before
    while Path("in").stat().st_ctime_ns == dates.st_ctime_ns:
        time.sleep(0.01)
        Path("in").write_text("B")
    os.utime("in", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert cache.of(["in"]) != before


def test_a_command_is_run_once_a_run():
    for run in ("first", "first", "second"):
        checksums.ChecksumCache(Path("cache"), run).of(["echo >>runs |"])
    assert Path("runs").read_text() == "\n\n"
