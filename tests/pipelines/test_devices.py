"""`ivc stream` through PortAudio, on the virtual microphone that docs/live.md sets up."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile
from support import ROOT, attempt, ivc, refused, require, run
from vowels import vowel

from ivc_tools.dsp.pitch import track_pitch


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """Of a sound server of its own, whose default source hears what is played to `mouth`."""
    require(shutil.which("pulseaudio"), "needs PulseAudio")
    home = tmp_path_factory.mktemp("pulse")
    env = os.environ | dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), str(home))
    env["PULSE_SERVER"] = f"unix:{home}/socket"
    modules = "null-sink sink_name=mouth norewinds=1", f"native-protocol-unix socket={home}/socket"
    options = "-n", "--exit-idle-time=-1", *(f"--load=module-{each}" for each in modules)
    with started("pulseaudio", *options, env=env) as server:
        while not (home / "socket").exists():
            assert server.poll() is None
            time.sleep(0.05)
        listed = attempt("stream", "--list-devices", env=env).stdout
        require(b" pulse, ALSA" in listed, "needs PortAudio, and ALSA's plugin for PulseAudio")
        yield env


def test_a_microphone_comes_out_of_the_virtual_one_at_its_new_pitch(env, tmp_path):
    page = (ROOT / "docs/live.md").read_text()
    run("bash", "-ec", re.search(r"```sh\n(pactl.*?)\nPULSE_SINK=ivc ", page, re.S)[1], env=env)
    soundfile.write(tmp_path / "in.wav", np.tile(vowel(150, vibrato=0.03)[0], 120), 16000)
    stream = ROOT / "bin/ivc", "stream", "--pitch-shift=7", "--output-device=pulse"
    record = "parec", "--device=ivc_microphone", "--rate=16000", "--channels=1", "--latency-msec=50"
    routes = {"PULSE_SOURCE": "mouth.monitor", "PULSE_SINK": "ivc"}
    with (
        started("paplay", "--device=mouth", tmp_path / "in.wav", env=env),
        started(*stream, env=env | routes, stderr=subprocess.PIPE, text=True) as process,
        started(*record, "--format=float32le", env=env, stdout=subprocess.PIPE) as caller,
    ):
        f0 = np.zeros(0)
        while np.count_nonzero(f0) < 100:
            assert process.poll() is None, process.stderr.read()
            f0 = track_pitch(np.frombuffer(caller.stdout.read(4 * 16000), np.float32), 16000)
        assert np.median(f0[f0 > 0]) == pytest.approx(150 * 2 ** (7 / 12), rel=0.03)

        process.send_signal(signal.SIGSTOP)  # for longer than any buffer lasts
        caller.stdout.read(4 * 8000)
        process.send_signal(signal.SIGCONT)
        caller.stdout.read(4 * 16000)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 0, said
    assert re.search(r"dropouts: \d+ of the input, and [1-9]\d* of the output\n$", said)


def test_devices_are_listed_and_an_unknown_one_is_named(env):
    assert re.search(rb"(?m)^\* +\d+ default", ivc("stream", "--list-devices", env=env).stdout)
    for device in ("nothing", "999"):
        error = refused("stream", "--pitch-shift=1", "--input-device", device, env=env)
        assert f"--input-device={device}: is not one input device" in error
