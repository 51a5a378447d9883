"""Users' folders and mishaps, through the commands that write audio."""

import resource
import struct
from pathlib import Path

import pytest
import soundfile
from media import muxed
from support import ivc, refused
from voices import utterance

from ivc_tools.io.audio.decoding import audio_header, read_audio
from ivc_tools.io.audio.finding import find_audio

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def record(name, rate=16000):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(name, utterance(100, seconds=0.5, rate=rate), rate)


def test_a_converted_folder_mirrors_its_input_and_survives_a_bad_file(mapping):
    rates = {"ann/1.WAV": 8000, "bob/1.flac": 44100, "bob/día 2/$(touch ran).aiff": 16000}
    for name, rate in rates.items():
        record(f"in/{name}", rate)
    for stray in ("notes.txt", ".DS_Store", "ann/._1.WAV", "ann/0 empty.wav"):
        Path("in", stray).touch()
    assert "0 empty.wav: the file is empty" in refused("convert", "--mapping", mapping, "in", "out")
    outputs = {Path("out", name).with_suffix(".wav"): rate for name, rate in rates.items()}
    assert find_audio("out") == sorted(outputs)
    for path, rate in outputs.items():
        assert (len(read_audio(path)[0]), read_audio(path)[1]) == (rate // 2, rate)
    assert not Path("ran").exists()


def test_audio_passes_from_standard_input_to_standard_output(mapping):
    record("in.flac")
    done = ivc("convert", "--mapping", mapping, "-", "-", input=Path("in.flac").read_bytes())
    Path("out.wav").write_bytes(done.stdout)
    header = audio_header("out.wav")
    assert (header.coding, header.channels, header.seconds) == ("WAV PCM_16", 1, 0.5)


def test_outputs_that_would_lose_something_are_refused_before_any_work(mapping):
    record("in/a.wav")
    record("in/a.flac")
    assert "two outputs" in refused("convert", "--mapping", mapping, "in", "out")
    Path("wav.scp").write_text("a in/a.wav\n")
    assert "also an input" in refused("apply-mapping", mapping, "wav.scp", "in")
    Path("wav.scp").write_text("a in/a.wav\n../b in/a.wav\n")
    assert "the key '../b'" in refused("apply-mapping", mapping, "wav.scp", "out")
    assert sorted(map(str, Path().rglob("*"))) == ["in", "in/a.flac", "in/a.wav", "wav.scp"]


def test_a_full_disk_leaves_no_audio(mapping):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    record("in.wav")
    line = refused("convert", "--mapping", mapping, "in.wav", "out/a.wav", preexec_fn=little_room)
    assert "out/a.wav" in line
    assert "File too large" in line
    assert not any(Path("out").iterdir())


def little_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def test_media_past_a_limit_is_refused_under_a_memory_cap(mapping):
    webm = muxed("webm", "libopus", [utterance(100)], 16000)
    at = webm.index(b"\x44\x89\x88") + 3  # the duration, in milliseconds
    files = {
        "limit of 6 hours": webm[:at] + struct.pack(">d", 1e9) + webm[at + 8 :],
        "384000 Hz": muxed("caf", "pcm_s16le", [utterance(100)], 384000),
    }
    for cause, data in files.items():
        Path("in").write_bytes(data)
        command = "convert", "--mapping", mapping, "in", "out.wav"
        assert cause in refused(*command, preexec_fn=little_memory)


def test_an_absurd_header_is_refused_under_a_memory_cap():
    Path("feats.ark").write_bytes(b"a \0BCM " + bytes(8) + 2 * b"\xff\xff\xff\x7f" + bytes(99))
    assert "key 'a': truncated" in refused("info", "feats.ark", preexec_fn=little_memory)
