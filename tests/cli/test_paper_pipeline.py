"""Algorithm 1 through the commands, one at a time, and what they refuse."""

import re

import numpy as np
import pytest
import soundfile
from planted import relative_error
from support import ivc, refused
from voices import synthetic_corpus

from ivc_tools.io.models.stored import load
from ivc_tools.io.tables.table import open_table, write_table
from ivc_tools.models.extractor import Extractor
from ivc_tools.models.ubm import Ubm

PIPELINE = """
make-data-dir speech data
extract-mfcc data ark,scp:feats.ark,feats.scp
detect-speech scp:feats.scp ark:vad.ark
train-ubm --num-gauss 8 --num-iters 3 --vad ark:vad.ark scp:feats.scp ubm.mdl
train-tmatrix --ivector-dim 10 --num-iters 3 --vad ark:vad.ark ubm.mdl scp:feats.scp extractor.mdl
extract-ivectors --vad ark:vad.ark extractor.mdl scp:feats.scp ark:ivectors.ark
train-plda --speaker-dim 4 data/utt2spk ark:ivectors.ark plda.mdl
estimate-speakers plda.mdl data/spk2utt ark:ivectors.ark ark:latents.ark
map-speaker plda.mdl ark:latents.ark spk0 spk7 ark:ivectors.ark ark:mapped.ark
convert-frames extractor.mdl scp:feats.scp ark:ivectors.ark ark:mapped.ark ark:new.ark
estimate-pitch speech/spk0 low.pitch
estimate-pitch speech/spk7 high.pitch
mfcc-ar-synth --source-pitch low.pitch --target-pitch high.pitch speech/spk0 ark:new.ark out
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The pipeline's folder and logs. Its corpus has a silent, a copied and a lone utterance."""
    folder = tmp_path_factory.mktemp("pipeline")
    speech = synthetic_corpus(folder / "speech", count=4)
    soundfile.write(speech / "spk1/spk1-silent.wav", np.zeros(8000), 16000)
    (speech / "lone").mkdir()
    (speech / "lone/lone-0.wav").write_bytes((speech / "spk3/spk3-0.wav").read_bytes())
    commands = [line.split() for line in PIPELINE.strip().splitlines()]
    return folder, {words[0]: ivc(*words, cwd=folder).stderr for words in commands}


@pytest.fixture
def here(run, monkeypatch):
    monkeypatch.chdir(run[0])


@pytest.mark.parametrize("command", ["train-ubm", "train-tmatrix", "train-plda"])
def test_training_prints_a_rising_objective(run, command):
    objectives = [float(x) for x in re.findall(r"iteration \d+: .* (\S+)", run[1][command])]
    assert len(objectives) >= 3
    assert np.diff(objectives).min() > -1e-4


@pytest.mark.usefixtures("here")
def test_every_frame_is_kept_and_moves_toward_the_target():
    feats, new = dict(open_table("scp:feats.scp")), dict(open_table("ark:new.ark"))
    assert {key: each.shape for key, each in new.items()} == {k: v.shape for k, v in feats.items()}

    def mean(table, speaker):
        return np.concatenate([table[f"{speaker}-{n}"] for n in range(4)]).mean(axis=0)

    before, after = (np.linalg.norm(mean(x, "spk0") - mean(feats, "spk7")) for x in (feats, new))
    assert after < 0.9 * before


@pytest.mark.usefixtures("here")
def test_one_step_conversion_is_the_same_as_the_commands(tmp_path):
    voices = ["--source", "speech/spk0", "--target", "speech/spk7"]
    ivc("convert", "--method=ivector", "--model=.", *voices, "speech/spk0", tmp_path)
    ours, stepwise = (soundfile.read(f"{folder}/spk0-1.wav")[0] for folder in (tmp_path, "out"))
    assert relative_error(ours, stepwise) < 1e-2


@pytest.mark.usefixtures("here")
def test_unchanged_features_give_back_the_recording(tmp_path):
    ivc("mfcc-ar-synth", "speech/spk2", "ark:cat feats.ark |", tmp_path)
    ours, original = (soundfile.read(f"{each}/spk2-0.wav")[0] for each in (tmp_path, "speech/spk2"))
    assert relative_error(ours, original) < 1e-2


@pytest.mark.usefixtures("here")
def test_the_warp_points_toward_the_shorter_tract():
    assert float(ivc("estimate-warp", "speech/spk0", "speech/spk7").stdout) > 0.03


@pytest.mark.usefixtures("here")
def test_accumulate_sum_and_update_equal_one_process(tmp_path):
    def shards(acc, update, start):
        for n, part in enumerate(["head -n 10", "tail -n +11"]):
            ivc(acc, start, f"scp:{part} feats.scp |", tmp_path / f"{n}.stats")
        ivc("sum-stats", tmp_path / "all.stats", tmp_path / "0.stats", tmp_path / "1.stats")
        ivc(update, start, tmp_path / "all.stats", tmp_path / f"{acc}.mdl")
        return tmp_path / f"{acc}.mdl"

    for n in (0, 1):
        options = "--num-gauss=4", "--covariance=full", f"--num-iters={n}"
        ivc("train-ubm", *options, "scp:feats.scp", tmp_path / f"{n}.ubm")
        options = "--ivector-dim=5", f"--num-iters={n}"
        ivc("train-tmatrix", *options, "ubm.mdl", "scp:feats.scp", tmp_path / f"{n}.ie")
    ubm = load(shards("acc-ubm", "update-ubm", tmp_path / "0.ubm"), Ubm)
    assert relative_error(ubm.covariances, load(tmp_path / "1.ubm", Ubm).covariances) < 1e-4
    ours = load(shards("acc-tmatrix", "update-tmatrix", tmp_path / "0.ie"), Extractor)
    assert relative_error(ours.loadings, load(tmp_path / "1.ie", Extractor).loadings) < 1e-3


@pytest.mark.usefixtures("here")
def test_a_second_extractors_ivectors_are_refused_by_the_first_plda(tmp_path):
    other, ivectors = tmp_path / "other.mdl", f"ark:{tmp_path}/other.ark"
    ivc("train-tmatrix", "--ivector-dim=10", "--num-iters=1", "ubm.mdl", "scp:feats.scp", other)
    ivc("extract-ivectors", other, "scp:feats.scp", ivectors)
    error = refused("estimate-speakers", "plda.mdl", "data/spk2utt", ivectors, "ark:-")
    assert all(load(path, Extractor).id in error for path in (other, "extractor.mdl"))


@pytest.mark.usefixtures("here")
def test_another_front_end_is_refused_naming_both(tmp_path):
    feats = f"ark:{tmp_path}/feats.ark"
    ivc("extract-mfcc", "--frame-length=20", "--use-energy", "speech/spk0", feats)
    error = refused("extract-ivectors", "extractor.mdl", feats, f"ark:{tmp_path}/out.ark")
    assert "--frame-length=20" in error
    assert "extractor.mdl has --frame-length=25" in error
    assert not (tmp_path / "out.ark").exists()
    assert "--use-energy=true" in refused("mfcc-ar-synth", "speech/spk0", feats, tmp_path)


@pytest.mark.usefixtures("here")
@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("extract-ivectors ubm.mdl scp:feats.scp OUT", ["ubm.mdl", "Ubm", "Extractor"]),
        ("extract-ivectors extractor.mdl NARROW OUT", ["'a' has 3", "extractor.mdl has 30"]),
        ("extract-ivectors extractor.mdl scp:feats.scp ark:feats.ark", ["also an input"]),
        ("train-ubm --num-gauss 4096 scp:feats.scp OUT", ["feats.scp", "support 4096 Gaussians"]),
        ("train-ubm --vad ark:latents.ark scp:feats.scp OUT", ["latents.ark", "no key"]),
        ("train-ubm EMPTY OUT", ["empty.ark", "0 frames"]),
        ("train-tmatrix ubm.mdl EMPTY OUT", ["empty.ark", "no frames"]),
        ("train-plda --speaker-dim 11 data/utt2spk ark:ivectors.ark OUT", ["11", "10"]),
        ("map-speaker plda.mdl ark:latents.ark spk0 nobody ark:ivectors.ark OUT", ["'nobody'"]),
        ("estimate-pitch speech/spk1/spk1-silent.wav OUT", ["spk1-silent", "too little speech"]),
        ("extract-mfcc --num-ceps=50 data OUT", ["--num-ceps=50", "--num-mel-bins"]),
    ],
)
def test_refusals(tmp_path, command, words):
    with write_table(narrow := f"ark:{tmp_path}/narrow.ark") as write:
        write("a", np.ones((5, 3)))
    (tmp_path / "empty.ark").touch()
    names = {"OUT": tmp_path / "out", "NARROW": narrow, "EMPTY": tmp_path / "empty.ark"}
    error = refused(*(names.get(word, word) for word in command.split()))
    assert all(word in error for word in words), error
    assert not names["OUT"].exists()
