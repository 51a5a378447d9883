"""`make model` gives networks and voices of the kind that we ship."""

import numpy as np
from voices import DEMO

from ivc_tools.models import built_in
from ivc_tools.training import __main__ as training
from ivc_tools.training import damage


class StandInTeacher:
    def __init__(self, utterances):
        pass

    def units(self, samples):
        return samples.reshape(-1, 320)[:, :128]

    def correction(self, samples, wanted, weights):
        return 1.0, np.ones((2 * len(wanted), 80), np.float32)


def test_a_few_steps_of_training_give_files_like_the_built_in_ones(monkeypatch, tmp_path):
    made = {}
    monkeypatch.setattr(training, "STEPS", dict.fromkeys(training.STEPS, 2))
    monkeypatch.setattr(training, "replace_built_in", made.__setitem__)
    (tmp_path / "held-out").write_text("john\n")
    monkeypatch.setattr(training, "Teacher", StandInTeacher)
    for part in ("converter", "anonymizer"):
        arguments = [f"--held-out={tmp_path}/held-out", part, f"{DEMO}/enrol"]
        training.main(arguments, standalone_mode=False)
    shipped = {
        path.stem: built_in.built_in_arrays(path.stem) for path in built_in.FOLDER.glob("*.npz")
    }
    assert made.keys() == shipped.keys()

    monkeypatch.setattr(built_in, "FOLDER", tmp_path)
    for name, arrays in made.items():
        built_in.replace_built_in(name, arrays)
        read = built_in.built_in_arrays(name)
        assert {key: x.shape[1:] for key, x in read.items()} == {
            key: x.shape[1:] for key, x in shipped[name].items()
        }
        assert all(np.isfinite(array).all() for array in read.values())
    assert made["voices"]["speakers"].max() <= 1


def test_a_room_keeps_the_direct_sound_first_and_dies_away():
    click = np.zeros(32000, np.float32)
    click[0] = 1
    response = damage.reverberate(click, np.random.default_rng(0))
    assert np.abs(response).argmax() == 0
    assert np.square(response[:16000]).sum() > 0.999


def test_the_package_stays_under_25_megabytes():
    files = built_in.FOLDER.parent.rglob("*")
    assert sum(path.stat().st_size for path in files if path.suffix != ".pyc") < 25e6
