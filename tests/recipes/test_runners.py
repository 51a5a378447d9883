"""Both runners keep Kaldi's convention: `RUNNER [OPTIONS] JOB=1:N LOG COMMAND...`."""

import os
import signal
import subprocess
from functools import partial

import pytest
from recipe_support import INTERRUPTIBLE, is_running, wait_until
from support import ROOT

# Each job prints how many are under way, itself included.
COUNT_PEERS = ("bash", "-c", "touch run.JOB; sleep 0.3; echo run.* | wc -w; rm run.JOB")


class Runner:
    def __init__(self, name, folder, env):
        self.command = [*INTERRUPTIBLE, "bash", ROOT / f"recipes/runners/{name}.sh"]
        self.folder = folder
        # nproc believes OMP_NUM_THREADS, so this is a machine of four cores, like the Slurm node.
        self.env = os.environ | {"OMP_NUM_THREADS": "4"} | env

    def start(self, *args):
        return subprocess.Popen(
            [*self.command, *args], cwd=self.folder, env=self.env, stderr=subprocess.PIPE, text=True
        )

    def __call__(self, *args):
        """The exit status and standard error."""
        process = self.start(*args)
        _, errors = process.communicate()
        return process.returncode, errors

    def printed(self, log):
        lines = (self.folder / log).read_text().splitlines()
        return [line for line in lines if line and not line.startswith("#")]


@pytest.fixture
def local(tmp_path):
    return Runner("local", tmp_path, {})


@pytest.fixture
def cluster(tmp_path, slurm):
    return Runner("slurm", tmp_path, slurm)


@pytest.fixture(params=["local", "cluster"])
def runner(request):
    return request.getfixturevalue(request.param)


def test_words_arrive_as_they_are_and_operators_act(runner):
    words = ["a b", "it's", '"$HOME"', "$(touch x)", "`y`", "*", "a;b", "c\\d", "é&", "n.JOB"]
    log = "l o'g $x %a/x.JOB.log"
    assert runner("JOB=2:3", log, "printf", "%s\\n", *words, "|", "tac") == (0, "")
    for job in "23":
        assert runner.printed(log.replace("JOB", job)) == [f"n.{job}", *words[-2::-1]]
    assert sorted(path.name for path in runner.folder.glob("*/*")) == ["x.2.log", "x.3.log"]


def test_a_log_starts_with_its_command_line(runner):
    assert runner("--mem", "100M", "log/x.log", "echo", "a b", ">", "out") == (0, "")
    lines = (runner.folder / "log/x.log").read_text().splitlines()
    assert lines[0] == "# echo 'a b' > out"
    assert lines[-1].startswith("# Ended (code 0)")
    assert (runner.folder / "out").read_text() == "a b\n"


def test_a_failure_inside_a_pipe_fails_the_array(runner):
    status, errors = runner("N=1:3", "x.N.log", "test", "N", "!=", "2", "|", "cat")
    assert status == 1
    assert errors.endswith("1 of 3 jobs failed; see x.2.log\n")


def test_max_jobs_run_and_num_threads(runner):
    options = ("--max-jobs-run", "1", "JOB=1:2", "--num-threads=2")
    status, _ = runner(*options, "x.JOB.log", *COUNT_PEERS, ";", "printenv", "OMP_NUM_THREADS")
    assert status == 0
    assert runner.printed("x.1.log") == runner.printed("x.2.log") == ["1", "2"]


@pytest.mark.parametrize(("jobs", "threads"), [(1, "4"), (2, "2"), (3, "1"), (6, "1")])
def test_local_jobs_share_the_cores(local, jobs, threads):
    assert local(f"JOB=1:{jobs}", "x.JOB.log", "printenv", "OMP_NUM_THREADS") == (0, "")
    assert local.printed(f"x.{jobs}.log") == [threads]


def test_local_jobs_never_outnumber_the_cores(local):
    assert local("--num-threads", "2", "JOB=1:5", "x.JOB.log", *COUNT_PEERS) == (0, "")
    assert max(int(local.printed(f"x.{job}.log")[0]) for job in range(1, 6)) <= 2


def test_slurm_is_asked_for_the_resources(cluster):
    options = ("--mem", "300M", "--num-threads", "2", "--partition", "shared")
    variables = ("SLURM_MEM_PER_NODE", "SLURM_CPUS_PER_TASK", "SLURM_JOB_PARTITION")
    assert cluster(*options, "x.log", "printenv", *variables) == (0, "")
    assert cluster.printed("x.log") == ["300", "2", "shared"]


@pytest.mark.parametrize(
    "options",
    [
        "--exclusive --nice=10 --requeue",
        "--nice 10 --time 5 --requeue --exclusive=user --comment A=1 -pshared -v --exclusive",
        "-Q -p shared --requeue --job-name=mine --nice=10 --exclusive JOB=1:1",
    ],
)
def test_options_with_and_without_a_value_reach_sbatch(cluster, options):
    show = "scontrol show job $SLURM_JOB_ID"
    assert cluster(*options.split(), "x.log", "bash", "-c", show) == (0, "")
    job = " ".join(cluster.printed("x.log")).split()
    assert {"Nice=10", "Requeue=1", "OverSubscribe=NO"} <= set(job)


def test_the_local_runner_ignores_options_with_and_without_a_value(local):
    options = "--requeue", "--nice=10", "-l", "mem=4G", "--exclusive"
    assert local(*options, "x.log", "echo", "ran") == (0, "")
    assert local.printed("x.log") == ["ran"]


@pytest.mark.parametrize("cancelled", [(1, 2), (2,)])
def test_a_job_that_is_cancelled_in_the_queue_fails_the_array(cluster, cancelled):
    process = cluster.start("--hold", "JOB=1:2", "x.JOB.log", "true")
    slurm = partial(subprocess.check_output, env=cluster.env, text=True)
    queued = partial(slurm, ["squeue", "--noheader", "--states=PENDING", "--format=%F"])
    wait_until(queued)
    array = queued().strip()
    slurm(["scancel", *(f"{array}_{job}" for job in cancelled)])
    if 1 not in cancelled:
        slurm(["scontrol", "release", f"{array}_1"])
    _, errors = process.communicate()
    assert process.returncode == 1
    assert "one was cancelled" in errors
    assert (cluster.folder / "x.1.log").exists() == (1 not in cancelled)


def test_a_refusal_by_slurm_is_passed_on(cluster):
    status, errors = cluster("--mem", "1T", "x.log", "true")
    assert status == 1
    assert "Memory specification" in errors
    assert errors.count("\n") == 1


def test_a_job_that_slurm_kills_fails_the_array(cluster):
    status, errors = cluster("x.log", "bash", "-c", "scancel $SLURM_JOB_ID; sleep 60")
    assert status == 1
    assert "CANCELLED" in errors


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_cancels_running_and_waiting_jobs(runner, number):
    job = ("bash", "-c", "echo $$ > .pid; mv .pid pid.JOB; exec sleep 600")
    process = runner.start("--max-jobs-run", "1", "JOB=1:3", "x.JOB.log", *job)
    wait_until((runner.folder / "pid.1").exists)
    process.send_signal(number)
    process.communicate()
    assert process.returncode == -number
    wait_until(lambda: not is_running(int((runner.folder / "pid.1").read_text())))
    if "SLURM_CONF" in runner.env:
        squeue = partial(subprocess.check_output, ["squeue", "--noheader"], env=runner.env)
        wait_until(lambda: not squeue())
    assert not (runner.folder / "pid.2").exists()


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["JOB=1:2", "x.log", "true"], "put JOB in its name"),
        (["JOB=0:2", "x.JOB.log", "true"], "count up from 1"),
        (["JOB=3:2", "x.JOB.log", "true"], "count up from 1"),
        (["--num-threads", "two", "x.log", "true"], "whole number"),
        (["x.log"], "a log and a command"),
    ],
)
def test_misuse_gets_one_line(local, args, complaint):
    status, errors = local(*args)
    assert status == 1
    assert complaint in errors
    assert errors.count("\n") == 1
