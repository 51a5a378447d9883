"""`ivc convert` and `ivc enroll`, with the built-in model, on audio as users bring it."""

import shutil

import numpy as np
import pytest
import soundfile
import soxr
from planted import relative_error
from scipy.signal import lfilter
from support import attempt, ivc, refused
from voices import DEMO, utterance

from ivc_tools import api
from ivc_tools.conversion.methods import METHODS
from ivc_tools.dsp.ltas import long_term_spectrum, ltas_divergence
from ivc_tools.evaluation.imports import import_with_stand_in
from ivc_tools.io.models.folder import BUILT_IN, load_model
from ivc_tools.io.models.kaldi_models import with_offset_dimension
from ivc_tools.io.models.stored import save

SENTENCE = DEMO / "test/john/31.flac"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A folder with two voices, and each method's mapping from the one to the other."""
    folder = tmp_path_factory.mktemp("saved")
    for name in ("john", "ljspeech"):
        ivc("enroll", DEMO / "enrol" / name, folder / name)
    for method in METHODS:
        ivc("learn-mapping", "--method", method, "john", "ljspeech", method, cwd=folder)
    return folder


def read_all(folder):
    return [soundfile.read(path) for path in sorted(folder.iterdir())]


def track(recordings):
    """F0 by WORLD's tracker, which shares nothing with ours."""
    pyworld = import_with_stand_in("pyworld")
    tracks = [pyworld.stonemask(x, *pyworld.dio(x, rate, 60, 500), rate) for x, rate in recordings]
    return np.concatenate(tracks)


def log_f0(recordings):
    """Of the voiced frames, less the tracker's octave errors."""
    f0 = track(recordings)
    values = np.log(f0[f0 > 0])
    return values[np.abs(values - np.median(values)) < np.log(1.8)]


@pytest.mark.parametrize(("method", "left"), [("refined", 0.2), ("ivector", 0.55), ("vtln", 0.8)])
def test_pitch_and_spectrum_move_to_the_targets(saved, tmp_path, method, left):
    ivc("convert", "--mapping", saved / method, DEMO / "test/john", tmp_path)
    source, converted, target = map(
        read_all, [DEMO / "test/john", tmp_path, DEMO / "test/ljspeech"]
    )
    assert [len(x) for x, _ in converted] == [len(x) for x, _ in source]
    assert np.median(log_f0(converted)) == pytest.approx(np.median(log_f0(target)), abs=0.1)
    before, after, goal = map(long_term_spectrum, [source, converted, target])
    assert ltas_divergence(goal, after) < left * ltas_divergence(goal, before)
    assert "Converted speech" in soundfile.SoundFile(tmp_path / "31.wav").comment


def test_an_extractor_that_has_been_through_kaldis_format_converts_alike(saved, tmp_path):
    model = load_model()
    (tmp_path / "conf").write_text(str(model.front_end).replace(" ", "\n"))
    ivc("export-kaldi", "--ubm", "dubm", BUILT_IN / "extractor.mdl", "ie", cwd=tmp_path)
    ivc("import-kaldi", "--ubm=dubm", "--mfcc-config=conf", "ie", "extractor.mdl", cwd=tmp_path)
    save(tmp_path / "plda.mdl", with_offset_dimension(model.plda))
    pair = ["--source", DEMO / "enrol/john", "--target", DEMO / "enrol/ljspeech"]
    ivc("convert", "--model=.", "--method=ivector", *pair, SENTENCE, "theirs.wav", cwd=tmp_path)
    ivc("convert", "--mapping", saved / "ivector", SENTENCE, "ours.wav", cwd=tmp_path)
    theirs, ours = (soundfile.read(tmp_path / f"{name}.wav")[0] for name in ("theirs", "ours"))
    assert relative_error(theirs, ours) < 0.01


def test_a_piped_list_enrolls_over_an_existing_voice(saved, tmp_path):
    paths = sorted((DEMO / "enrol/john").iterdir())
    (voice := tmp_path / "voice").write_bytes((saved / "ljspeech").read_bytes())
    ivc("enroll", "scp:-", voice, input="".join(f"{x.stem} {x}\n" for x in paths).encode())
    assert voice.read_bytes() == (saved / "john").read_bytes()


def test_audio_voices_and_a_saved_mapping_give_the_same(saved, tmp_path):
    files = [
        word for path in sorted((DEMO / "enrol/john").iterdir()) for word in ("--source", path)
    ]
    routes = [
        [*files, "--target", DEMO / "enrol/ljspeech", "--save-mapping", tmp_path / "mapping"],
        ["--source", saved / "john", "--target", saved / "ljspeech"],
        ["--mapping", tmp_path / "mapping"],
    ]
    first, *others = (ivc("convert", *route, SENTENCE, "-").stdout for route in routes)
    assert others == [first, first]


@pytest.mark.parametrize("method", METHODS)
def test_amount_zero_returns_the_input(saved, tmp_path, method):
    ivc("convert", "--mapping", saved / method, "--amount=0", SENTENCE, tmp_path / "out.flac")
    assert (
        relative_error(soundfile.read(tmp_path / "out.flac")[0], soundfile.read(SENTENCE)[0]) < 1e-2
    )


@pytest.mark.parametrize(
    ("options", "semitones"), [("--keep-pitch", 0), ("--keep-pitch=true --pitch-shift 3", 3)]
)
def test_pitch_controls(saved, tmp_path, options, semitones):
    ivc("convert", "--mapping", saved / "refined", *options.split(), DEMO / "test/john", tmp_path)
    before, after = (track(read_all(each)) for each in (DEMO / "test/john", tmp_path))
    voiced = (before > 0) & (after > 0)
    shifts = 12 * np.log2(after[voiced] / before[voiced])
    assert np.median(shifts) == pytest.approx(semitones, abs=0.2)


@pytest.fixture(scope="module")
def odd_audio(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("odd"), np.random.default_rng(0)
    speech = soundfile.read(SENTENCE)[0][:32000]
    silence, noise = np.zeros(24000), rng.normal(0, 0.05, 16000)
    sounds = {
        "plain": speech,
        "quiet": speech * 1e-3,
        "full-scale": np.clip(speech * 4, -1, 1),
        "offset": speech + 0.2,
        "gaps": np.r_[silence, speech[:16000], silence, speech[16000:], silence],
        "one-channel": np.c_[np.zeros_like(speech), speech],
        "30ms": speech[8000:8480],
        "one-sample": speech[8000:8001],
        "silence": silence,
        "noise": noise,
        "whisper": lfilter([0.3], [1, -1.3, 0.8], noise) * np.hanning(16000),
        "child": utterance(420, 1.4),
        "creak": utterance(55, 0.85),
    }
    for name, samples in sounds.items():
        soundfile.write(folder / f"{name}.wav", samples, 16000, "FLOAT")
    for rate in (8000, 22050, 96000):
        soundfile.write(folder / f"{rate}.wav", soxr.resample(speech, 16000, rate), rate)
    return folder


@pytest.mark.parametrize("self_enrolled", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_odd_audio_keeps_its_rate_length_and_level(
    saved, odd_audio, tmp_path, method, self_enrolled
):
    route = ["--method", method, "--target", "ljspeech"] if self_enrolled else ["--mapping", method]
    assert "Warning" not in ivc("convert", *route, odd_audio, tmp_path, cwd=saved).stderr
    gains = {}
    for path in odd_audio.iterdir():
        (before, rate), (after, new_rate) = map(soundfile.read, [path, tmp_path / path.name])
        assert (len(after), new_rate) == (len(before), rate)
        assert np.sum(np.abs(after) > 0.9999) <= 1, path.name
        if len(before) > 8000 and before.any() and before.ndim == 1:
            gains[path.stem] = 20 * np.log10(after.std() / before.std())
    assert gains.pop("full-scale") == pytest.approx(0, abs=1.5)  # it is limited
    assert gains == pytest.approx(dict.fromkeys(gains, 0), abs=0.5)
    assert not soundfile.read(tmp_path / "silence.wav")[0].any()
    assert np.abs(soundfile.read(tmp_path / "gaps.wav")[0][44000:60000]).max() < 1e-4
    plain, one_channel = (tmp_path / name for name in ("plain.wav", "one-channel.wav"))
    assert plain.read_bytes() == one_channel.read_bytes()


def loudness(samples, rate):
    """In LUFS, by ITU-R BS.1770, without its gates."""
    shelf = [1.53512486, -2.69169619, 1.19839281], [1, -1.69065929, 0.73248077]
    high_pass = [1, -2, 1], [1, -1.99004745, 0.99007225]
    weighted = lfilter(*high_pass, lfilter(*shelf, soxr.resample(samples, rate, 48000)))
    return 10 * np.log10(np.mean(weighted**2)) - 0.691


@pytest.mark.parametrize("method", METHODS)
def test_a_mastered_podcast_stays_as_loud_and_does_not_clip(saved, tmp_path, method):
    samples, rate = soundfile.read(SENTENCE)
    podcast = 0.97 * np.tanh(0.33 * samples / samples.std())
    assert loudness(podcast, rate) > -13
    soundfile.write(tmp_path / "in.wav", podcast, rate)
    ivc("convert", "--mapping", saved / method, "in.wav", "out.wav", cwd=tmp_path)
    by_api = api.convert(podcast, rate, api.load_mapping(saved / method))
    for output in (soundfile.read(tmp_path / "out.wav")[0], by_api):
        assert loudness(output, rate) == pytest.approx(loudness(podcast, rate), abs=1.5)
        assert np.abs(output).max() < 0.995


def test_the_command_line_replaces_a_config_files_target(saved, tmp_path):
    (tmp_path / "a.conf").write_text(f"--target={DEMO}/test/cori\n--method=vtln\n")
    (tmp_path / "b.conf").write_text(f"--target={DEMO}/test/ljspeech\n")
    routes = [
        ["--method=vtln", "--target", DEMO / "test/ljspeech"],
        ["--target", DEMO / "test/ljspeech", "--config", "a.conf"],
        ["--config=a.conf", "--config=b.conf"],
    ]
    outputs = {ivc("convert", *route, SENTENCE, "-", cwd=tmp_path).stdout for route in routes}
    assert len(outputs) == 1


def test_a_folder_is_mirrored_and_a_bad_file_costs_only_itself(saved, tmp_path):
    names = ["ann/take 1.FLAC", "bob/take 1.flac", "bob/deep/é $(touch x).flac"]
    for name in names:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SENTENCE, tmp_path / "in" / name)
    for stray in ("notes.txt", ".DS_Store", "ann/._take 1.FLAC", "ann/broken.wav"):
        (tmp_path / "in" / stray).write_text("not audio")
    done = attempt("convert", "--mapping", saved / "vtln", "in", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert "ann/broken.wav" in done.stderr
    written = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert sorted(written) == sorted(
        (tmp_path / "out" / name).with_suffix(".wav") for name in names
    )


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("convert --target scrap.wav in/a.wav out.wav", ["scrap.wav", "too little speech"]),
        ("convert --target VOICE in/a.wav in/a.wav", ["a.wav", "also an input"]),
        ("convert --target in scrap.wav in/a.wav", ["a.wav", "also an input"]),
        ("convert --target VOICE in in/new", ["in/new", "input folder"]),
        ("convert --target VOICE twins out", ["out/a.wav", "two outputs"]),
        ("convert --target VOICE in/a.wav twins", ["both files or both folders"]),
        ("convert --target VOICE in/a.wav out.xyz", ["out.xyz", ".wav"]),
        ("convert --target VOICE missing.wav out.wav", ["missing.wav", "not found"]),
        ("convert --target VOICE --amount nan in/a.wav out.wav", ["amount", "0 to 1"]),
        ("convert --target VOICE --model in in/a.wav out.wav", ["in", "extractor.mdl"]),
        ("convert --mapping VOICE in/a.wav out.wav", ["Voice", "Mapping"]),
        ("enroll scrap.wav in/a.wav", ["a.wav", "output"]),
    ],
)
def test_refusals_lose_nothing(saved, tmp_path, command, words):
    for name in ("in/a.wav", "twins/a.wav", "twins/a.flac", "scrap.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        soundfile.write(
            tmp_path / name, utterance(150, seconds=0.2 if "scrap" in name else 1), 16000
        )

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    error = refused(*(saved / "john" if w == "VOICE" else w for w in command.split()), cwd=tmp_path)
    assert all(word in error for word in words), error
    assert files() == before


@pytest.mark.parametrize(("source", "target"), [("SM1", "TF1"), ("SF2", "TM1")])
def test_real_speech_gets_the_targets_pitch_statistics(shared, tmp_path, source, target):
    corpus = shared / "speech/vcc2016"
    ivc("enroll", corpus / "enrol-a" / source, tmp_path / "source")
    ivc("enroll", corpus / "enrol-b" / target, tmp_path / "target")
    goal = log_f0(read_all(corpus / "enrol-b" / target))
    for method in METHODS:
        options = "--source=source", "--target=target", f"--method={method}"
        ivc("convert", *options, corpus / "test" / source, method, cwd=tmp_path)
        converted = log_f0(read_all(tmp_path / method))
        assert np.exp(converted.mean() - goal.mean()) == pytest.approx(1, abs=0.05), method
        assert converted.std() == pytest.approx(goal.std(), rel=0.2), method
