"""Media as phones, browsers and corpora hold it, made by FFmpeg's encoders or from the formats."""

import io

import av
import numpy as np


def muxed(container, codec, tracks, rate, video=False, **options):
    """A file's bytes. Each track is [frames] or [frames, 2]."""
    file = io.BytesIO()
    with av.open(file, "w", format=container, container_options=options) as output:
        layouts = ["mono" if track.ndim == 1 else "stereo" for track in tracks]
        picture = video and output.add_stream("mpeg4", rate=1, width=32, height=32)
        streams = [output.add_stream(codec, rate, layout=x, bit_rate=64000) for x in layouts]
        if picture:
            output.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            output.mux(picture.encode())
        for stream, layout, track in zip(streams, layouts, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(np.array(track, "f4").reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.pts = rate, 0
            output.mux(stream.encode(frame))
            output.mux(stream.encode())
    return file.getvalue()


def amr(seconds):
    """FFmpeg has no encoder for it. Any 31 bytes are 20 ms at 12.2 kbit/s."""
    rng = np.random.default_rng(0)
    return b"#!AMR\n" + b"".join(b"\x3c" + rng.bytes(31) for _ in range(round(50 * seconds)))


def shortened_sphere(samples, rate, block=250):
    """NIST SPHERE with shorten compression: blocks of Rice codes, here with no prediction."""

    def rice(value, bits):
        return "0" * (value >> bits) + f"{value % (1 << bits) | 1 << bits:b}"

    def whole(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    # 16-bit little-endian, one channel, and no linear prediction, running mean or skipped bytes.
    codes = [whole(value) for value in (5, 1, block, 0, 0, 0)]
    for values in np.rint(32768 * samples).astype(int).reshape(-1, block).tolist():
        codes += [
            rice(0, 2),
            rice(13, 3),
            *(rice(2 * x if x >= 0 else ~(2 * x), 14) for x in values),
        ]
    bits = "".join([*codes, rice(4, 2)])
    bits += "0" * (-len(bits) % 32)
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(samples)}\n"
        f"sample_rate -i {rate}\nsample_n_bytes -i 2\nsample_byte_format -s2 01\n"
        "sample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    )
    return header.encode().ljust(1024) + b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8, "big")
