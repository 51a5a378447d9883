"""A rerun redoes what is unfinished or stale, and nothing else."""

import os
import random
import shutil
import signal
import time

from recipe_support import TINY, audio_in, is_running, wait_until
from voices import synthetic_speaker

FEATURES = ["extract-mfcc", "detect-speech"]


def with_settings(recipe, text):
    (recipe.folder / "more.conf").write_bytes(text.encode())
    return ("--conf", "more.conf")


def test_nothing_to_do_runs_no_command_and_touches_no_audio(finished):
    file = finished.exp / "converted/new-0.wav"
    before = file.stat()
    assert finished.run() == finished.run("--nj", "3") == []
    assert (file.stat().st_mtime_ns, file.stat().st_ino) == (before.st_mtime_ns, before.st_ino)


def test_deleted_outputs_come_back(finished, unbroken):
    (finished.exp / "converted/new-0.wav").unlink()
    shutil.rmtree(finished.exp / "model")
    assert finished.run() == []
    assert audio_in(finished.exp / "converted") == unbroken.audio
    assert (finished.exp / "model/plda.mdl").exists()


def test_a_resaved_conf_changes_nothing(finished):
    text = "\ufeff" + TINY.replace("-", "_").replace("=", "\t= ").replace("\n", " # é\r\n\r\n--")
    assert finished.run(*with_settings(finished, text + "seed='0'")) == []


def test_a_changed_setting_redoes_its_stage_and_those_after(finished):
    more = with_settings(finished, "tmatrix-iters=2")
    assert "give --stage 3" in finished.refused(*more, "--stage", "4")
    commands = finished.run(*more, "--stop-stage", "5")
    assert "work/tmatrix-2\n" in finished.said
    assert commands == ["acc-tmatrix", "update-tmatrix", "extract-ivectors", "train-plda"]


def test_a_changed_front_end_redoes_the_features(finished):
    (finished.folder / "small.conf").write_text("--num-ceps=12\r\n")
    more = with_settings(finished, "mfcc-config=small.conf")
    assert finished.run(*more, "--stop-stage", "1") == FEATURES


def test_changed_audio_is_converted_again(finished, speech, tmp_path):
    folder = shutil.copytree(speech["input"], tmp_path / "new")
    options = ("--method", "vtln", "--input", folder, "--out", tmp_path / "out")
    finished.run(*options)
    before = audio_in(tmp_path / "out")

    (folder / "notes.txt").write_text("not audio")
    assert finished.run(*options) == []

    dates = (folder / "new-0.wav").stat()
    synthetic_speaker(folder, 120, count=1, seconds=1, seed=9)  # the same name, size and date
    os.utime(folder / "new-0.wav", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert finished.run(*options) == [*FEATURES, "mfcc-ar-synth"]
    after = audio_in(tmp_path / "out")
    assert after["new-1.wav"] == before["new-1.wav"]
    assert after["new-0.wav"] != before["new-0.wav"]


def test_audio_behind_a_command_is_checked_by_its_content(finished, speech, tmp_path):
    (tmp_path / "wav.scp").write_text("x cat $TAKES/x.wav |\n")
    (takes := tmp_path / "takes").mkdir()
    options = ("--method", "vtln", "--input", tmp_path, "--out", tmp_path / "out")

    def convert(take):
        shutil.copy(speech["input"] / take, takes / "x.wav")
        commands = finished.run(*options, env={"TAKES": str(takes)})
        return commands, audio_in(tmp_path / "out")

    _, first = convert("new-0.wav")
    assert convert("new-0.wav") == ([], first)
    commands, second = convert("new-1.wav")
    assert commands == [*FEATURES, "mfcc-ar-synth"]
    assert second["x.wav"] != first["x.wav"]


def test_an_output_that_was_edited_and_deleted_comes_back_as_it_was_made(finished, unbroken):
    with (finished.exp / "converted/new-0.wav").open("r+b") as file:
        file.write(b"edited in place")
    shutil.rmtree(finished.exp / "converted")
    assert finished.run() == []
    assert audio_in(finished.exp / "converted") == unbroken.audio


def test_a_renamed_input_costs_neither_its_output_nor_a_file_of_the_users(
    finished, speech, tmp_path
):
    (inputs := tmp_path / "in").mkdir()
    shutil.copy(speech["input"] / "new-0.wav", inputs / "one.wav")
    options = ("--method", "vtln", "--input", inputs, "--out", out := tmp_path / "out")
    finished.run(*options)
    one = (out / "one.wav").read_bytes()
    (inputs / "one.wav").rename(inputs / "two.wav")
    (out / "two.wav").write_bytes(b"mine")
    assert "two.wav: the recipe did not write this file" in finished.refused(*options)
    assert audio_in(out) == {"one.wav": one, "two.wav": b"mine"}
    (out / "two.wav").rename(out / "mine.wav")
    assert finished.run(*options) == []
    assert audio_in(out) == {"one.wav": one, "two.wav": one, "mine.wav": b"mine"}


def test_a_failed_job_is_shown_and_redone_alone(recipe):
    options = ("--nj", "2", "--stop-stage", "2")
    line = recipe.refused(*options, env={"FAIL": "acc-ubm*/stats2/1-of-2"})
    assert line == "ivc: error: train_ubm.sh failed: a planted fault"
    assert "log/acc.2.1.log:\n" in recipe.said
    assert "# Ended (code 3)" in recipe.said
    assert recipe.run(*options) == ["acc-ubm", "sum-stats", "update-ubm"]
    assert not list(recipe.exp.rglob("stats*"))


def test_an_interrupt_ends_the_jobs(recipe):
    process = recipe.start(env={"HOLD": "make-data-dir*"})
    job = recipe.held_job()
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    wait_until(lambda: not is_running(job))


def test_a_rerun_waits_for_an_orphaned_job_and_uses_its_work(recipe):
    process = recipe.start(env={"HOLD": "extract-mfcc*"})
    recipe.held_job()
    process.kill()
    process.wait()
    rerun = recipe.start("--stop-stage", "1")
    wait_until(lambda: "waiting for another run" in recipe.said)
    recipe.release()
    assert rerun.wait() == 0
    assert recipe.commands == ["detect-speech"]


def test_twenty_kills_end_in_the_same_audio(recipe, unbroken):
    """Each kill falls in or soon after a random command. Every other one orphans the jobs."""
    chance, begun = random.Random(0), set()
    for kills, moment in enumerate(sorted(chance.sample(range(len(unbroken.commands)), 20))):
        process = recipe.start()
        wait_until(lambda moment=moment: len(begun | {*recipe.calls}) > moment)
        begun.update(recipe.calls)
        deadline = time.monotonic() + chance.uniform(0, 1.2) * unbroken.seconds_a_command
        while time.monotonic() < deadline and not any("ar-synth" in call for call in begun):
            time.sleep(0.01)
            begun.update(recipe.calls)  # once the last command has begun, the run might end first
        (os.kill if kills % 2 else os.killpg)(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL, recipe.said
        begun.update(recipe.calls)
    recipe.run()
    assert audio_in(recipe.exp / "converted") == unbroken.audio
    assert not [*recipe.exp.rglob("*.partial"), *recipe.exp.rglob("scratch")]
