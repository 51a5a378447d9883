"""What the recipe makes, and where it puts it."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from recipe_support import audio_in
from support import ROOT

from ivc_tools import __version__
from ivc_tools.dsp.front_end import FrontEnd, parse_front_end
from ivc_tools.io.options import read_options


def median_f0(samples, rate):
    """By autocorrelation, in the louder frames."""
    frames = np.lib.stride_tricks.sliding_window_view(samples, 640)[::160]
    loud = frames[frames.std(axis=1) > samples.std()]
    lags = np.fft.irfft(np.abs(np.fft.rfft(loud, 2048)))[:, 50:220].argmax(axis=1) + 50
    return rate / np.median(lags)


def assert_converted(folder, speech):
    assert sorted(audio_in(folder)) == ["new-0.wav", "new-1.wav"]
    outputs = [soundfile.read(folder / name)[0] for name in sorted(audio_in(folder))]
    assert len(outputs[0]) == soundfile.info(speech["input"] / "new-0.wav").frames
    assert median_f0(np.concatenate(outputs), 16000) == pytest.approx(210, rel=0.15)


def test_a_run_leaves_audio_a_model_and_logs(finished, speech):
    assert_converted(finished.exp / "converted", speech)
    model = sorted(path.name for path in (finished.exp / "model").iterdir())
    assert model == ["extractor.mdl", "plda.mdl", "provenance.json"]
    log = finished.exp / "work/ubm/log/acc.2.1.log"
    assert " acc-ubm " in log.read_text().splitlines()[0]


@pytest.mark.parametrize(
    "name", ["work/ubm/provenance.json", "model/provenance.json", "converted/.provenance.json"]
)
def test_results_record_their_settings_and_version(unbroken, name):
    record = json.loads((unbroken.recipe.exp / name).read_text())
    (ubm,) = (step for step in (*record["history"], record) if "train_ubm.sh" in step["command"])
    assert ubm["settings"] == {
        "num-gauss": "4",
        "covariance": "diag",
        "num-iters": "2",
        "seed": "0",
    }
    assert ubm["version"] == __version__


def test_one_channel_of_the_input_can_be_chosen(finished, unbroken, speech, tmp_path):
    (tmp_path / "calls").mkdir()
    for path in speech["input"].iterdir():
        samples, rate = soundfile.read(path, dtype="int16")
        soundfile.write(tmp_path / "calls" / path.name, np.c_[samples[::-1], samples], rate)
    finished.run("--input", tmp_path / "calls", "--channel", "1", "--out", tmp_path / "out")
    assert audio_in(tmp_path / "out") == unbroken.audio


@pytest.mark.parametrize("method", ["vtln", "refined"])
def test_another_method_gets_its_own_folder(finished, unbroken, speech, method):
    assert not {"extract-mfcc", "acc-ubm", "train-plda"} & {*finished.run("--method", method)}
    folder = finished.exp / f"converted-him-her-{method}"
    assert finished.said.endswith(f"{folder}\n")
    assert_converted(folder, speech)
    assert audio_in(folder) != audio_in(finished.exp / "converted") == unbroken.audio


def test_a_second_pair_reuses_the_model_and_spares_the_first(finished, unbroken, speech):
    pair = ("--target", speech["background"] / "spk3")
    assert not {"train-ubm", "train-tmatrix", "train-plda"} & set(finished.run(*pair))
    second = audio_in(finished.exp / "converted-him-spk3-ivector")
    assert second.keys() == unbroken.audio.keys()
    assert second != audio_in(finished.exp / "converted") == unbroken.audio
    assert finished.run(*pair) == []
    assert not (finished.exp / "converted-him-spk3-ivector-2").exists()
    assert "holds other audio" in finished.refused(*pair, "--out", finished.exp / "converted")


def test_a_late_stage_takes_the_model_as_it_is(finished, unbroken):
    options = finished.options
    given = [f"--{name}={options[name]}" for name in ("source", "target", "input", "exp")]
    run = ["bash", ROOT / "recipes/app/run.sh", *given, "--stage", "6", "--out", "late out"]
    assert finished.launch(run).wait() == 0, finished.said
    assert finished.commands == []
    assert audio_in(finished.folder / "late out") == unbroken.audio


def test_a_data_directory_with_commands_and_segments(finished, speech, tmp_path):
    shutil.copy(speech["input"] / "new-0.wav", finished.folder / "a tape.wav")
    (tmp_path / "wav.scp").write_text("tape cat 'a tape.wav' |\nunused false |\n")
    (tmp_path / "segments").write_text("one tape 0 0.4\ntwo tape 0.4 1\n")
    (tmp_path / "utt2spk").write_text("one him\ntwo him\n")
    (tmp_path / "spk2utt").write_text("him one two\n")
    options = ("--method", "vtln", "--input", tmp_path, "--out", "cut")
    finished.run(*options)
    lengths = {path.stem: soundfile.info(path).frames for path in finished.folder.glob("cut/*.wav")}
    assert lengths == {"one": 6400, "two": 9600}
    shutil.copy(speech["input"] / "new-1.wav", finished.folder / "a tape.wav")
    assert finished.run(*options, "--stop-stage", "8") == ["extract-mfcc", "detect-speech"]


def test_the_sweep_shares_all_that_q_does_not_touch(finished, unbroken):
    variables = {name.upper(): str(value) for name, value in finished.options.items()}
    # To make, a dollar sign is special, except in its environment.
    sweep = ["make", "-j2", "-f", ROOT / "recipes/sweep/Makefile", "Q=1 2"]
    assert finished.launch(sweep, variables).wait() == 0, finished.said
    assert finished.commands.count("train-plda") <= 1
    assert not {"extract-mfcc", "acc-ubm", "acc-tmatrix", "extract-ivectors"} & {*finished.commands}
    assert audio_in(finished.exp / "q2") == unbroken.audio
    assert audio_in(finished.exp / "q1").keys() == unbroken.audio.keys()
    assert audio_in(finished.exp / "q1") != unbroken.audio
    assert finished.launch(sweep, variables).wait() == 0, finished.said
    assert finished.commands == []


def test_mfcc_conf_spells_out_the_default_front_end():
    assert parse_front_end(read_options(ROOT / "conf/mfcc.conf")) == FrontEnd()
