"""Make the demo's speech with Piper. It needs `pip install piper-tts huggingface_hub soxr`."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

HERE = Path(__file__).parent
RATE = 16000
VOICES = {
    "john": "en/en_US/john/medium/en_US-john-medium",
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "cori": "en/en_GB/cori/high/en_GB-cori-high",
}
ENROLLMENT = 10  # sentences a voice, which no other voice reads


def speak(voice: PiperVoice, sentence: str, path: Path) -> None:
    speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(sentence)])
    speech = np.pad(soxr.resample(0.7 * speech, voice.config.sample_rate, RATE), RATE // 8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        file.comment = "Synthetic speech, made with Piper."
        file.write(speech)


def main() -> None:
    sentences = (HERE / "sentences.txt").read_text().splitlines()
    for n, (name, stem) in enumerate(VOICES.items()):
        files = [
            hf_hub_download("rhasspy/piper-voices", stem + end) for end in (".onnx", ".onnx.json")
        ]
        voice = PiperVoice.load(*files)
        parts = {
            "enrol": range(n * ENROLLMENT, (n + 1) * ENROLLMENT),
            "test": range(len(VOICES) * ENROLLMENT, len(sentences)),
        }
        for part, lines in parts.items():
            for line in lines:
                speak(voice, sentences[line], HERE / f"speech/{part}/{name}/{line + 1:02}.flac")


if __name__ == "__main__":
    main()
