import numpy as np
import pytest
import soundfile
from planted import relative_error
from support import ivc
from voices import DEMO, utterance

from ivc_tools.dsp.front_end import FrontEnd, parse_front_end
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.vad import detect_speech
from ivc_tools.io.tables.table import open_table


def test_mfccs_are_the_definitions():
    samples = utterance(140, seconds=0.2)
    hertz = np.arange(257) * 16000 / 512
    corners = np.linspace(*(1127 * np.log(1 + np.array([20, 8000]) / 700)), 25)
    mels = 1127 * np.log(1 + hertz / 700)
    filters = np.array([np.interp(mels, corners[m : m + 3], [0, 1, 0]) for m in range(23)])
    k = np.arange(13)[:, None]
    dct = np.cos(np.pi * k * (np.arange(23) + 0.5) / 23) * np.sqrt(np.where(k, 2, 1) / 23)
    exact = []
    for start in range(0, len(samples) - 399, 160):
        frame = 32768.0 * samples[start : start + 400].astype(float)
        frame -= frame.mean()
        frame -= 0.97 * np.r_[frame[0], frame[:-1]]
        power = np.abs(np.fft.rfft(frame * np.hanning(400) ** 0.85, 512)) ** 2
        exact.append(dct * (1 + 11 * np.sin(np.pi * k / 22)) @ np.log(filters @ power))
    front_end = parse_front_end(["--dither=0", "--use-energy=false"])
    assert relative_error(extract_mfcc(samples, 16000, front_end), exact) < 1e-4


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--use-energy=false --snip-edges=false --num-mel-bins=40 --num-ceps=30",
        "--frame-length=20 --low-freq=40 --high-freq=-400 --num-ceps=20 --window-type=hamming",
        "--htk-compat --raw-energy=false --energy-floor=1e5 --window-type=blackman",
        "--htk-compat=true --use-energy=false --cepstral-lifter=0 --window-type=sine",
        "--round-to-power-of-two=false --remove-dc-offset=false --window-type=rectangular",
        "--subtract-mean=true --preemphasis-coefficient=0 --frame-shift=7.3 --allow-upsample",
    ],
)
def test_a_kaldi_mfcc_conf_gives_kaldis_features(kaldi, tmp_path, options):
    soundfile.write(tmp_path / "a.wav", *soundfile.read(DEMO / "test/john/31.flac"))
    (tmp_path / "wav.scp").write_text(f"a {tmp_path}/a.wav\n")
    (tmp_path / "mfcc.conf").write_text("\n".join(["--dither=0  # off", *options.split()]))
    args = f"--config={tmp_path}/mfcc.conf", f"scp:{tmp_path}/wav.scp"
    kaldi("compute-mfcc-feats", *args, f"ark:{tmp_path}/kaldi.ark")
    ivc("extract-mfcc", *args, f"ark:{tmp_path}/ours.ark")
    ours, theirs = (open_table(f"ark:{tmp_path}/{name}.ark")["a"] for name in ("ours", "kaldi"))
    assert max(map(relative_error, ours, theirs)) < 1e-3


def test_the_default_front_end_ignores_gain_and_reads_back_from_text():
    samples = utterance(200)
    loud, quiet = (extract_mfcc(gain * samples, 16000, FrontEnd()) for gain in (1, 1e-4))
    assert relative_error(quiet, loud) < 1e-4
    assert parse_front_end(str(FrontEnd()).split()) == FrontEnd()


def test_speech_is_found_between_pauses_and_digital_silence():
    rng = np.random.default_rng(0)
    levels = np.r_[np.full(900, -100), rng.normal(20, 2, 50), rng.normal(70, 8, 100)]
    np.testing.assert_array_equal(detect_speech(levels), np.arange(1050) >= 950)
    assert not detect_speech(np.full(100, -100.0)).any()


def test_dither_on_silence_has_kaldis_level():
    energies = extract_mfcc(np.zeros(300_000), 16000, parse_front_end(["--dither=2"]))[:, 0]
    np.testing.assert_allclose(np.exp(energies), 400 * 2**2, rtol=0.35)
