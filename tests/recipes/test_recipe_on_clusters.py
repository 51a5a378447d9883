"""The recipe through a real Slurm, and through a runner that quotes as Kaldi's do."""

import io
import signal
import subprocess
from pathlib import Path

import numpy as np
import soundfile
from recipe_support import audio_in, is_running, wait_until

from ivc_tools.io.models.stored import load
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.plda import Plda

# Pastes its words into a script, tells jobs nothing of their cores, and cannot cancel them.
CARELESS_QUEUE = """#!/usr/bin/env bash
shift 2
for job in $(seq $(tr : ' ' <<<"${1#JOB=}")); do
  line="${*:3} >$2 2>&1; echo \\$? >$2.status"
  rm -f "${2//JOB/$job}.status"
  setsid --fork bash -c "${line//JOB/$job}" 8>&-
  until [[ -s ${2//JOB/$job}.status ]]; do sleep 0.05; done
done
"""


def parameters(folder):
    extractor, plda = load(folder / "extractor.mdl", Extractor), load(folder / "plda.mdl", Plda)
    return {
        "weights": extractor.ubm.weights,
        "means": extractor.ubm.means,
        "covariances": extractor.ubm.covariances,
        "T": extractor.loadings,
        "b": plda.mean,
        "S": plda.loadings,
        "Lambda": plda.residual,
    }


def samples(wav):
    return soundfile.read(io.BytesIO(wav))[0]


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def test_four_jobs_on_slurm_equal_one_local_job(recipe, unbroken, slurm):
    recipe.run("--nj", "4", "--cmd", "slurm --mem 500M", env=slurm)
    assert recipe.commands.count("acc-tmatrix") == 4
    assert "# Started on node" in (recipe.exp / "work/ubm/log/acc.2.4.log").read_text()

    model, audio = parameters(recipe.exp / "model"), audio_in(recipe.exp / "converted")
    for name, expected in parameters(unbroken.model).items():
        assert relative_error(model[name], expected) < 1e-3, name
    assert audio.keys() == unbroken.audio.keys()
    for name, expected in unbroken.audio.items():
        assert relative_error(samples(audio[name]), samples(expected)) < 1e-2, name


def test_an_interrupt_empties_slurms_queue(recipe, slurm):
    options = ("--nj", "3", "--cmd", "slurm --max-jobs-run 1")
    process = recipe.start(*options, env=slurm | {"HOLD": "extract-mfcc*"})
    recipe.held_job()
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    wait_until(lambda: not subprocess.check_output(["squeue", "-h"], env=recipe.env | slurm))
    assert recipe.commands.count("extract-mfcc") == 1


def test_another_runners_jobs_get_their_cores_and_are_cancelled(recipe):
    runner = recipe.folder / "queue.pl"
    runner.write_text(CARELESS_QUEUE)
    runner.chmod(0o755)
    options = ("--exp", "plain", "--cmd", "./queue.pl --num-threads 3")
    process = recipe.start(*options, env={"HOLD": "detect-speech*"})
    job = recipe.held_job()
    assert b"OMP_NUM_THREADS=3" in Path(f"/proc/{job}/environ").read_bytes().split(b"\0")
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    wait_until(lambda: not is_running(job))
