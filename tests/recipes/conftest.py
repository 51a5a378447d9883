"""A real Slurm, and the recipe on a small synthetic corpus."""

import os
import shutil
import subprocess
import tempfile

import pytest

from support import ROOT, require


@pytest.fixture(scope="session")
def slurm():
    """The environment in which Slurm's commands reach a private one-node cluster."""
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    programs = ("slurmctld", "slurmd", "munged", "sbatch")
    require(all(shutil.which(name, path=path) for name in programs), "needs Slurm and munge")
    with tempfile.TemporaryDirectory() as state:  # short enough for the name of a socket
        subprocess.run([ROOT / ".ci/slurm", "start", state], check=True)
        yield {"SLURM_CONF": f"{state}/slurm.conf"}
        subprocess.run([ROOT / ".ci/slurm", "stop", state], check=True)
