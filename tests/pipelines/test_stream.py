"""Live conversion, through the API and through pipes. Its timing is measured by `make bench`."""

import os
import signal
import subprocess
import tracemalloc
from concurrent.futures import Future

import numpy as np
import pytest
import soxr
from spoilers import below, hum, room_tone
from support import ROOT, ivc, refused
from voices import DEMO
from vowels import snr, vowel

from demo import mapping, speech, voice
from ivc_tools import api
from ivc_tools.conversion.methods import METHODS
from ivc_tools.dsp import memory
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.evaluation.measures.profile import profile
from ivc_tools.pipelines.streaming import learner

RATE = 16000


def streamed(stream, samples, cuts=1):
    return np.concatenate([*map(stream.push, np.array_split(samples, cuts)), stream.finish()])


def likeness(samples):
    model = api.load_model()
    target = profile([(speech("enrol", "ljspeech"), RATE)], model).ivectors
    return profile([(samples, RATE)], model).scores(model, target).mean()


def pcm(samples):
    return np.rint(samples * 32768).astype("<i2").tobytes()


@pytest.mark.parametrize("rate", [8000, 22050, 48000, 192000])
def test_blocks_of_any_size_give_the_same_output_at_most_80_ms_behind(rate):
    samples = soxr.resample(speech("test", "john")[:RATE], RATE, rate)
    stream, rng, outputs, fed = api.stream(rate, mapping()), np.random.default_rng(0), [], 0
    while fed < len(samples):
        block = samples[fed : fed + rng.choice([0, 1, 7, rate // 100, rate // 9])].copy()
        outputs.append(stream.push(block))
        fed, block[:] = fed + len(block), np.nan  # as a sound card reuses its buffer
        assert 0 <= fed - sum(map(len, outputs)) <= 0.08 * rate
    output = np.concatenate([*outputs, stream.finish()])
    assert output.shape == samples.shape
    np.testing.assert_array_equal(output, streamed(api.stream(rate, mapping()), samples))


@pytest.mark.parametrize("length", [0, 1, 700, 1280, 1281])
def test_a_scrap_keeps_its_length(length):
    assert (
        len(streamed(api.stream(RATE, mapping()), speech("test", "john")[8000:][:length])) == length
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_stream_sounds_like_the_file(method):
    samples = speech("test", "john")[: 5 * RATE]
    file = api.convert(samples, RATE, mapping(method))
    live = streamed(api.stream(RATE, mapping(method)), samples)
    f0 = np.array([track_pitch(each, RATE) for each in (file, live)])
    assert np.mean(abs(np.diff(np.log(f0[:, f0.all(axis=0)]), axis=0)) < 0.03) > 0.9
    assert live.std() == pytest.approx(samples.std(), rel=0.15)
    if method == "refined":
        assert likeness(live) - likeness(samples) > 0.85 * (likeness(file) - likeness(samples))


@pytest.mark.parametrize(("f0", "shift"), [(80, 7), (125, 12), (250, -12)])
def test_pitch_cycles_run_on_from_block_to_block(f0, shift):
    output = streamed(api.stream(RATE, pitch_shift=shift), vowel(f0)[0])[4000:-2000]
    new_f0 = f0 * 2 ** (shift / 12)
    angles = 2 * np.pi * np.outer(np.arange(len(output)) / RATE, np.arange(new_f0, 4000, new_f0))
    basis = np.hstack([np.cos(angles), np.sin(angles)])
    assert snr(output, basis @ np.linalg.lstsq(basis, output)[0]) > 20


def test_a_pause_passes_through_and_does_not_upset_what_follows():
    sentence = speech("test", "john")[: 3 * RATE]
    samples = np.concatenate([sentence, np.zeros(12 * RATE, np.float32), sentence])
    samples += below(sentence, hum(len(samples)) + room_tone(len(samples)) / 4, 25)
    output = streamed(api.stream(RATE, mapping()), samples)
    assert snr(samples[4 * RATE : -4 * RATE], output[4 * RATE : -4 * RATE]) > 40
    f0 = track_pitch(output[-3 * RATE :], RATE, loud_only=True)
    assert np.median(np.log(f0[f0 > 0])) == pytest.approx(voice("ljspeech").pitch.mean, abs=0.1)


def test_a_stream_holds_no_more_as_it_goes_on(monkeypatch):
    monkeypatch.setattr(memory, "_POOLED_BLOCKS", 5)
    stream, sizes = api.stream(RATE, mapping(), pitch_range=1.2, formant_shift=1), []
    samples = speech("test", "john")[: 24 * 768]
    stream.push(np.tile(samples, 2))
    tracemalloc.start()
    for _ in range(3):
        stream.push(samples)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[2] - sizes[1] < samples.nbytes / 2


def test_with_a_target_it_learns_the_speaker_whatever_the_blocks(monkeypatch):
    monkeypatch.setattr(learner, "_AHEAD", np.inf)  # however busy this machine is
    samples = speech("test", "john")[: 9 * RATE]
    output, again = (
        streamed(api.stream(RATE, target=voice("ljspeech")), samples, n) for n in (1, 70)
    )
    np.testing.assert_array_equal(output, again)
    f0 = track_pitch(output[: 2 * RATE], RATE)  # before anything is learnt
    assert np.median(np.log(f0[f0 > 0])) == pytest.approx(voice("ljspeech").pitch.mean, abs=0.15)
    end = slice(5 * RATE, None)
    before, best = (likeness(x[end]) for x in (samples, api.convert(samples, RATE, mapping())))
    assert likeness(output[end]) - before > 0.8 * (best - before)


def test_a_stream_in_real_time_does_not_wait_for_the_learner_and_reports_its_death(monkeypatch):
    monkeypatch.setattr(learner, "_AHEAD", 0)
    with api.stream(RATE, target=voice("ljspeech"), method="vtln") as stream:
        own = stream._learner
        own._answer.result()
        own._answer = Future()  # which never comes
        assert len(stream.push(np.zeros(5 * RATE))) > 4.9 * RATE
        monkeypatch.setattr(learner, "_AHEAD", np.inf)
        own._process.kill()
        own._ask(np.zeros(1))
        with pytest.raises(api.IvcError, match="died"):
            stream.push(np.zeros(2 * RATE))


def test_bad_blocks_are_refused():
    with pytest.raises(api.IvcError, match="4000 Hz"):
        api.stream(4000)
    stream = api.stream(RATE, pitch_shift=1)
    for block, cause in (([np.nan], "NaN"), (np.zeros(9, np.int16), "give floats")):
        with pytest.raises(api.IvcError, match=cause):
            stream.push(block)
    stream.finish()
    with pytest.raises(api.IvcError, match="has ended"):
        stream.push([0.0])


@pytest.fixture
def running(tmp_path):
    """A command that has been given a second of speech, and has answered with most of it."""
    api.save(tmp_path / "mapping", mapping())
    command = [ROOT / "bin/ivc", "stream", "--mapping", tmp_path / "mapping", f"--rate={RATE}"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        os.write(process.stdin.fileno(), pcm(speech("test", "john")[:RATE]))
        yield process, process.stdout.read(2 * (RATE - 1280))
        process.kill()


def test_ctrl_c_ends_it_at_the_inputs_length_with_what_the_api_gives(running):
    process, first = running
    process.send_signal(signal.SIGINT)
    expected = streamed(api.stream(RATE, mapping()), speech("test", "john")[:RATE])
    assert first + process.stdout.read() == pcm(expected)
    assert (process.wait(), process.stderr.read()) == (0, b"")


def test_a_closed_pipe_ends_it_quietly(running):
    process, _ = running
    process.stdout.close()
    os.write(process.stdin.fileno(), bytes(RATE))
    assert (process.wait(), process.stderr.read()) == (0, b"")


def test_input_that_is_not_raw_samples_is_named():
    options = "stream", "--pitch-shift=2", "--rate=8000"
    assert ivc(*options, input=b"").stdout == b""
    assert "half way through a sample" in refused(*options, input=bytes(801))
    assert "with a header" in refused(*options, input=(DEMO / "test/john/31.flac").read_bytes())
    assert "give --rate" in refused(*options[:2], input=b"")
