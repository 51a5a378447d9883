"""What phones, browsers, meetings and taggers leave, through the commands."""

import os
import socket
import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from media import amr, muxed
from scipy.signal import correlate
from support import ivc, refused
from voices import DEMO, utterance

from ivc_tools.io.audio.decoding import read_audio, stream_audio

pytestmark = pytest.mark.usefixtures("in_tmp_path")

RATE = 16000
SPEECH = utterance(100, seconds=2)
STEREO = np.column_stack([SPEECH, SPEECH])


def mp3(samples=SPEECH, rate=RATE, **options):
    return muxed("mp3", "libmp3lame", [samples], rate, **options)


def id3(size):
    length = bytes(size >> shift & 127 for shift in (21, 14, 7, 0))
    return b"ID3\3\0\0" + length + np.random.default_rng(0).bytes(size)


def without_end_flag(ogg):
    return ogg[: ogg.rindex(b"OggS")]


def ordinary_files():
    longer = np.concatenate([SPEECH, np.zeros(RATE // 50)])  # whose last page holds only the zeros
    return {
        "memo.m4a": muxed("ipod", "aac", [SPEECH], RATE),
        "lossless.M4A": muxed("ipod", "alac", [STEREO], RATE),
        "bare.aac": muxed("adts", "aac", [SPEECH], RATE),
        "browser.webm": muxed("webm", "libopus", [SPEECH], RATE, live="1"),
        "safari.mp4": muxed("mp4", "aac", [SPEECH], RATE, movflags="empty_moov"),
        "video.mp4": muxed("mp4", "aac", [STEREO], RATE, video=True),
        "meeting.mkv": muxed("matroska", "flac", [SPEECH], RATE, video=True),
        "dictation.wma": muxed("asf", "wmav2", [SPEECH], RATE),
        "apple.caf": muxed("caf", "pcm_s16be", [SPEECH], RATE),
        "long.w64": muxed("w64", "pcm_f32le", [SPEECH], RATE),
        "flac-inside.ogg": muxed("ogg", "flac", [SPEECH], RATE),
        "unfinished.opus": without_end_flag(
            muxed("ogg", "libopus", [longer], RATE, page_duration="20000")
        ),
        "mp3-inside.wav": muxed("wav", "libmp3lame", [SPEECH], RATE),
        "two-tags.mp3": id3(300) + id3(90000) + mp3(),
        "from-midstream.mp3": mp3(write_xing="0", id3v2_version="0")[100:],
        "trailing-tag.flac": muxed("flac", "flac", [SPEECH], RATE) + b"TAG" + bytes(125),
        "no-extension": mp3(),
        "odd-extension.dat": muxed("ipod", "aac", [SPEECH], RATE),
    }


def likeness(samples, other):
    return correlate(samples, other).max() / np.linalg.norm(samples) / np.linalg.norm(other)


@pytest.mark.parametrize("name", ordinary_files())
def test_each_form_holds_the_same_speech(name):
    Path(name).write_bytes(ordinary_files()[name])
    samples, rate = read_audio(name)
    assert rate == RATE
    assert len(samples) / rate == pytest.approx(2, abs=0.12)
    assert likeness(samples, SPEECH) > 0.97


def test_a_folders_media_is_all_converted_and_the_rest_is_counted(mapping):
    media = {
        **ordinary_files(),
        "call.amr": amr(2),
        "memo.wav": muxed("wav", "pcm_u8", [SPEECH], RATE),
    }
    others = {
        "notes.txt": b"words",
        "features.bin": np.random.default_rng(0).normal(size=99999).astype(np.float32).tobytes(),
        "samples.dat": np.int16(np.tile(SPEECH, 9) * 99).tobytes(),
        ".DS_Store": b"",
    }
    Path("in").mkdir()
    for name, data in (media | others).items():
        Path("in", name).write_bytes(data)
    said = ivc("convert", "--mapping", mapping, "in", "out").stderr
    assert said == "in: passed over 3 files as not media, and 1 file as hidden\n"
    expected = {f"{Path(name).stem}.wav" for name in media} | {"memo.m4a.wav"}
    assert {path.name for path in Path("out").iterdir()} == expected
    for path in Path("out").iterdir():
        assert soundfile.info(path).duration == pytest.approx(2, abs=0.12)
    Path("in/broken.webm").write_bytes(b"\x1a\x45\xdf\xa3" + bytes(99))
    line = refused("convert", "--mapping", mapping, "in", "out")
    assert "in/broken.webm: not audio" in line
    assert "3 files as not media" in line
    assert "3 files as not media" in ivc("make-data-dir", "in", "data").stderr


def test_the_shared_cases_keep_their_length(shared, mapping):
    ivc("convert", "--mapping", mapping, shared / "cases", "out")
    lengths = [soundfile.info(path).duration for path in Path("out").iterdir()]
    assert lengths == pytest.approx([5.03] * 8, abs=0.1)


def test_the_readmes_first_example_takes_voice_memos():
    Path("her").mkdir()
    paths = {DEMO / "test/john/31.flac": "mine.m4a"}
    paths |= {path: f"her/{path.stem}.m4a" for path in (DEMO / "test/ljspeech").iterdir()}
    for path, name in paths.items():
        samples = soxr.resample(*soundfile.read(path), 44100)
        Path(name).write_bytes(muxed("ipod", "aac", [samples], 44100))
    ivc("convert", "--target", "her/", "mine.m4a", "as-her.wav")
    output, original = soundfile.info("as-her.wav"), soundfile.info(DEMO / "test/john/31.flac")
    assert (output.samplerate, output.duration) == (
        44100,
        pytest.approx(original.duration, abs=0.05),
    )


@pytest.mark.parametrize(
    "parts",
    [
        lambda: [mp3(), mp3(SPEECH[::-1])],
        lambda: [mp3() + b"TAG" + bytes(125), id3(30000) + mp3(SPEECH[::-1])],
        lambda: [mp3(), mp3(soxr.resample(STEREO[::-1], RATE, 44100), 44100)],
        lambda: [muxed("ogg", "libopus", [each], RATE) for each in (SPEECH, SPEECH[::-1])],
    ],
)
def test_files_joined_end_to_end_are_read_to_the_last(mapping, parts):
    ivc("convert", "--mapping", mapping, "--amount=0", "-", "out.wav", input=b"".join(parts()))
    samples, rate = soundfile.read("out.wav")
    assert len(samples) / rate == pytest.approx(4, abs=0.3)
    assert likeness(samples[-len(SPEECH) - 2000 :], SPEECH[::-1]) > 0.9


def test_192_khz_is_converted_at_its_own_rate(mapping):
    soundfile.write("in.flac", soxr.resample(SPEECH, RATE, 192000), 192000, "PCM_24")
    ivc("convert", "--target", DEMO / "test/cori", "in.flac", "out.wav")
    assert (soundfile.info("out.wav").samplerate, soundfile.info("out.wav").duration) == (192000, 2)


def test_a_streamed_wav_is_read_past_the_2_gb_that_it_claims():
    channels, claim, more = 64, 0x7FFFF000, 1 << 20
    form = struct.pack("<IHHIIHH", 16, 1, channels, 48000, 96000 * channels, 2 * channels, 16)
    with Path("long.wav").open("wb") as file:  # sparse, so it takes no room
        file.write(b"RIFF" + struct.pack("<I", claim + 36) + b"WAVEfmt " + form)
        file.write(b"data" + struct.pack("<I", claim))
        file.seek(claim + more // 2, os.SEEK_CUR)
        file.write(b"\0\x40" * (more // 4))
    said = ivc("info", "--channel=0", "long.wav").stdout.decode()
    assert f"{(claim + more) // (2 * channels)} samples" in said
    assert "-6.0 dB" in said


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile {}\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_neither_a_file_nor_a_socket(mapping, playlist):
    Path("private.mp3").write_bytes(mp3())
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for entry in ("private.mp3", f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"):
            for name in ("list.m3u8", "list.mp3"):
                Path(name).write_text(playlist.format(entry))
                assert "not audio" in refused("convert", "--mapping", mapping, name, "out.wav")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_floats_on_the_16_bit_scale_keep_their_dynamics():
    soundfile.write("a.wav", 32768 * SPEECH, RATE, "FLOAT")
    (block,), _ = stream_audio("a.wav")
    assert np.allclose(block, SPEECH / abs(SPEECH).max(), atol=1e-6)
