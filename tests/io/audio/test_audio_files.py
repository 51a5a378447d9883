"""Audio as it comes, and as we write it."""

import io
import struct
import tracemalloc

import numpy as np
import pytest
import soundfile
from media import muxed, shortened_sphere
from support import attempt, ivc, refused

from ivc_tools.errors import IvcError
from ivc_tools.io.audio.decoding import read_audio, stream_audio
from ivc_tools.io.audio.encoding import write_audio
from ivc_tools.io.audio.finding import find_audio
from ivc_tools.io.audio.formats import FORMATS
from ivc_tools.io.datadir.utterances import list_utterances
from ivc_tools.io.tables.table import open_table

RATE = 16000
TONE = 0.4 * np.sin(2 * np.pi * 220 * np.arange(RATE) / RATE)
NOISE = np.random.default_rng(0).normal(0, 0.1, 5 * RATE)
CODINGS = {
    **{f"{c}.wav": ("WAV", c) for c in ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "ULAW"]},
    "extensible.WAV": ("WAVEX", "PCM_24"),
    "rf64.wav": ("RF64", "PCM_16"),
    "sphere-as-in-timit.WAV": ("NIST", "PCM_16"),
    "ulaw.sph": ("NIST", "ULAW"),
    **{f"{suffix[1:]}{suffix}": form[:2] for suffix, form in FORMATS.items()},
}


def encoded(samples=TONE, rate=RATE, container="WAV", coding="PCM_16"):
    soundfile.write(file := io.BytesIO(), samples, rate, coding, format=container)
    return file.getvalue()


def with_lengths(wav, length):
    """The header that a program writes to a pipe."""
    size = struct.pack("<I", length)
    return wav[:4] + size + wav[8:40] + size + wav[44:]


def flac_claiming(samples):
    flac = encoded(container="FLAC")
    return flac[:21] + (0xF0 << 32 | samples).to_bytes(5, "big") + flac[26:]


def mp3_without_its_length():
    mp3 = encoded(np.tile(TONE, 3) * np.linspace(1, 0, 3 * RATE), RATE, *CODINGS["mp3.mp3"])
    return mp3[mp3.index(mp3[:2], mp3.index(b"Xing") + 120) :]


def odd_files():
    files = {name: encoded(TONE, RATE, *form) for name, form in CODINGS.items()}
    for length in (0, 0x7FFFF000, 0xFFFFFFFF):
        files[f"streamed-{length}.wav"] = with_lengths(encoded(), length)
    files["stale-header.wav"] = with_lengths(encoded(), 9000)
    files["tagged.wav"] = encoded() + b"id3 \0\x20\0\0" + 0x2000 * b"x"
    files["shorten.sph"] = shortened_sphere(TONE, RATE)
    files["latin-1-tag.flac"] = muxed("flac", "flac", [TONE], RATE).replace(b"Lavf", b"Caf\xe9")
    files["streamed.flac"] = flac_claiming(0)
    pairs = {"same": (1, 1), "silent-left": (0, 1), "inverted": (1, -1), "surround": (1, 0, 1, 0)}
    for name, gains in pairs.items():
        files[f"{name}.wav"] = encoded(np.outer(TONE, gains))
    files["offset-right.wav"] = encoded(np.column_stack([TONE, np.full(RATE, 0.5)]))
    return files


@pytest.mark.parametrize(("name", "data"), odd_files().items(), ids=lambda each: str(each)[:24])
def test_every_form_gives_the_same_sound(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    samples, rate = read_audio(tmp_path / name)
    assert (rate, samples.shape, samples.dtype) == (RATE, TONE.shape, np.float32)
    assert np.median(abs(samples - TONE)) < 0.01


def test_a_command_takes_every_form_and_rate_in_one_run(tmp_path):
    files = odd_files()
    for rate in (8000, 22050, 44100, 96000, 192000):
        files[f"{rate}.wav"] = encoded(np.resize(TONE, rate), rate)
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    ivc("extract-mfcc", tmp_path, tmp_path / "feats.ark")
    assert [len(frames) for _, frames in open_table(f"{tmp_path}/feats.ark")] == [100] * len(files)


def test_a_long_mp3_has_no_seams_between_blocks(tmp_path):
    soundfile.write(tmp_path / "a.mp3", np.tile(TONE, 10), RATE)
    whole, _ = soundfile.read(tmp_path / "a.mp3", dtype="float32")
    assert np.allclose(read_audio(tmp_path / "a.mp3")[0], whole, atol=1e-6)


@pytest.mark.parametrize(
    "tags", [(b"", b""), (b"ID3\3\0\0\0\0\1\0" + bytes(140), b"TAG" + bytes(125))]
)
def test_an_mp3_that_does_not_give_its_length_is_read_to_its_end(tmp_path, tags):
    (tmp_path / "a.mp3").write_bytes(mp3_without_its_length().join(tags))
    assert 3 * RATE <= len(read_audio(tmp_path / "a.mp3")[0]) < 3.2 * RATE


def test_a_command_may_misjudge_its_length_a_little(tmp_path):
    (tmp_path / "a.wav").write_bytes(encoded(np.tile(TONE, 3)))
    lines = [f"{size} head -c -{size} {tmp_path}/a.wav |\n" for size in (1152, 40000)]
    (tmp_path / "wav.scp").write_text("".join(lines))
    near, far = list_utterances(f"{tmp_path}/wav.scp")
    assert len(near.load()[0]) == 3 * RATE - 576
    with pytest.raises(IvcError, match="truncated"):
        far.load()


BAD = {
    "empty.wav": (b"", "empty"),
    "no-samples.wav": (encoded(TONE[:0]), "no samples"),
    "words.wav": (b"not a recording\n" * 9, "not audio that we can decode"),
    "phone.m4a": (b"\0\0\0\x20ftypM4A " + bytes(99), "convert it to WAV or FLAC"),
    "ulaw.sph": (shortened_sphere(TONE, RATE).replace(b"pcm,", b"ulaw,"), "cannot decode"),
    "nan.wav": (encoded(np.append(TONE, np.nan), coding="FLOAT"), "NaN"),
    "slow.wav": (encoded(rate=4000), "4000 Hz"),
    "fast.wav": (encoded(rate=384000), "384000 Hz"),
    "huge.wav": (with_lengths(encoded(), 2_000_000_000), "truncated"),
    "large.wav": (with_lengths(encoded(), 3_000_000_000), "truncated"),
    "joined.wav": (2 * encoded(), "several WAV files"),
    "two-codecs.ogg": (
        b"".join(encoded(TONE, RATE, "OGG", c) for c in ("VORBIS", "OPUS")),
        "changed",
    ),
    "picture.mp4": (muxed("mp4", None, [], RATE, video=True), "no audio track"),
    "two-tracks.mkv": (muxed("matroska", "flac", [TONE, TONE], RATE), "2 audio tracks"),
    "cut.webm": (muxed("webm", "libopus", [np.tile(TONE, 9)], RATE)[:20000], "truncated"),
    "cut.m4a": (muxed("mp4", "aac", [TONE], RATE)[:-900], "truncated"),
    "cut-in-parts.mp4": (
        muxed("mp4", "aac", [TONE], RATE, movflags="empty_moov")[:-900],
        "truncated",
    ),
    "cut.caf": (encoded(container="CAF")[:-900], "truncated"),
    "cut.w64": (encoded(container="W64")[:-900], "truncated"),
    "holed.flac": ((data := encoded(NOISE, container="FLAC"))[:9000] + data[9100:], "damaged"),
    "holed.ogg": ((data := encoded(NOISE, RATE, "OGG", "VORBIS"))[:9000] + data[9100:], "damaged"),
    "endless.flac": (flac_claiming(2**36 - 1), "limit of 6 hours"),
    **{
        f"cut-{name}": ((data := encoded(TONE, RATE, *form))[: len(data) * 9 // 10], "truncated")
        for name, form in CODINGS.items()
    },
}


def test_each_bad_file_gets_one_line_and_costs_no_other(tmp_path):
    for name, (data, _) in {**BAD, "good.wav": (encoded(), "")}.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "wav.scp").write_text("".join(f"k-{name} {name}\n" for name in [*BAD, "good.wav"]))
    lines = attempt("extract-mfcc", "scp,p:wav.scp", "feats.ark", cwd=tmp_path).stderr.splitlines()
    for name, (_, cause) in BAD.items():
        assert [cause in line for line in lines if f"'k-{name}': {name}:" in line] == [True], name
    assert len(lines) == 1 + len(BAD)  # and the front end
    assert [key for key, _ in open_table(f"{tmp_path}/feats.ark")] == ["k-good.wav"]
    assert "k-" in refused("extract-mfcc", "scp:wav.scp", "strict.ark", cwd=tmp_path)


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_format_follows_the_extension(tmp_path, suffix):
    path = tmp_path / f"out{suffix.upper()}"
    write_audio(path, np.array_split(TONE, 3), RATE, "a comment")
    with soundfile.SoundFile(path) as sound:
        assert (sound.format, sound.subtype) == FORMATS[suffix][:2]
        assert sound.comment == ("" if suffix == ".sph" else "a comment")
    assert np.median(abs(read_audio(path)[0] - TONE)) < 0.01


def test_16_bit_audio_comes_back_bit_for_bit(tmp_path):
    soundfile.write(tmp_path / "in.wav", np.arange(-32768, 32768).astype(np.int16), RATE)
    write_audio(tmp_path / "out.wav", *stream_audio(tmp_path / "in.wav"))
    assert (tmp_path / "out.wav").read_bytes() == (tmp_path / "in.wav").read_bytes()


@pytest.mark.parametrize(
    ("name", "samples", "rate", "message"),
    [
        ("a.txt", TONE, RATE, "end the name in .wav"),
        ("a.opus", TONE, 44100, "cannot hold 44100 Hz"),
        ("a.mp3", TONE, 96000, "cannot hold 96000 Hz"),
        ("a.wav", TONE * np.nan, RATE, "NaN"),
        ("a.wav", TONE * 3, RATE, "would clip"),
    ],
)
def test_audio_that_cannot_be_written_leaves_nothing(tmp_path, name, samples, rate, message):
    with pytest.raises(IvcError, match=message):
        write_audio(tmp_path / name, [samples], rate)
    assert not any(tmp_path.iterdir())


def test_a_dash_is_wav_on_standard_output(tmp_path, capfdbinary):
    write_audio("-", [TONE], RATE)
    write_audio(tmp_path / "a.wav", [TONE], RATE)
    assert capfdbinary.readouterr().out == (tmp_path / "a.wav").read_bytes()


def test_long_audio_passes_in_flat_memory(tmp_path):
    write_audio(tmp_path / "long.wav", [TONE] * 600, RATE)  # 38 MB as floats
    tracemalloc.start()
    write_audio(tmp_path / "copy.wav", *stream_audio(tmp_path / "long.wav"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 << 20


def test_folders_are_searched_past_strays_and_through_links(tmp_path):
    audio = ["a/deep/er.flac", "a/José Ñ.WAV", "b/x.mp3"]
    for name in [*audio, "a/notes.txt", "a/.DS_Store", "a/._x.wav", ".trash/x.wav"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "c").symlink_to(tmp_path / "b")
    assert find_audio(tmp_path) == sorted(tmp_path / name for name in [*audio, "c/x.mp3"])
