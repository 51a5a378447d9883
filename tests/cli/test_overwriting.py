"""No command replaces a recording, or a file of another kind, unless it is told to."""

import shutil
from pathlib import Path

import pytest
import soundfile
from media import muxed
from support import ROOT, ivc, refused
from voices import synthetic_corpus, utterance

from ivc_tools.io.audio.formats import FORMATS

RELEASED = ROOT / "tests/released/0.1.0"

# Each reads what those before it wrote, and writes the file in braces.
COMMANDS = """
extract-mfcc speech ark:{feats}
extract-mfcc speech ark,t:{text}
extract-mfcc speech ark,scp:/dev/null,{scp}
extract-mfcc --write-utt2dur=ark,t:{durations} speech ark:-
detect-speech feats {vad}
copy-table --compress feats {copy}
train-ubm --num-gauss=2 --num-iters=1 feats {ubm}
acc-ubm ubm feats {stats}
sum-stats {sum} stats stats
update-ubm ubm sum {ubm2}
train-tmatrix --ivector-dim=3 --num-iters=1 ubm feats {extractor}
acc-tmatrix extractor feats {stats2}
update-tmatrix extractor stats2 {extractor2}
extract-ivectors extractor feats ark,t:{ivectors}
train-plda --speaker-dim=2 data/utt2spk ivectors {plda}
score-trials plda data/spk2utt ivectors trials {scores}
measure-eer --det-plot {det.svg} scores trials
export-kaldi ubm {dubm}
export-kaldi --binary=false plda {kaldi-plda}
import-kaldi dubm {ubm3}
estimate-pitch speech/spk0 {pitch}
enroll speech/spk0 {voice}
learn-mapping --method=vtln voice voice {mapping}
convert --mapping mapping a.wav {out.wav}
report --input a.wav --target a.wav out.wav {page.html}
""".strip().splitlines()


def words(command):
    return command.replace("{", "").replace("}", "").split()


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    synthetic_corpus(folder / "speech", speakers=4, seconds=1)
    shutil.copy(folder / "speech/spk0/spk0-0.wav", folder / "a.wav")
    (folder / "trials").write_text("spk0 spk0-0 target\nspk0 spk1-0 nontarget\n")
    for command in ["make-data-dir speech data", *COMMANDS]:
        ivc(*words(command), cwd=folder)
    return folder


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_replaces_its_own_output_but_not_a_recording(outputs, command):
    output = outputs / command.partition("{")[2].partition("}")[0]
    ivc(*words(command), cwd=outputs)
    own, recording = output.read_bytes(), (outputs / "a.wav").read_bytes()
    output.write_bytes(recording)
    line = refused(*words(command), cwd=outputs)
    assert output.read_bytes() == recording
    output.write_bytes(own)
    assert f"{output.name}: exists, and is not" in line


@pytest.fixture
def recordings(in_tmp_path):
    Path("in").mkdir()
    for name in ("in/a.wav", "in/b.wav"):
        soundfile.write(name, utterance(100, seconds=0.5), 16000)


@pytest.mark.usefixtures("recordings")
class TestWithRecordings:
    def test_overwrite_allows_it_but_never_of_an_input(self, mapping):
        command = "convert", "--mapping", mapping, "in/a.wav"
        assert "--overwrite" in refused(*command, "in/b.wav")
        ivc(*command, "in/b.wav", "--overwrite")
        assert "ivc-tools" in soundfile.SoundFile("in/b.wav").comment
        assert "also an input" in refused(*command, "in/a.wav", "--overwrite")

    @pytest.mark.parametrize("suffix", FORMATS)
    def test_our_audio_is_known_in_every_format(self, mapping, suffix):
        command = "convert", "--mapping", mapping, "in/a.wav", f"out{suffix}"
        Path(f"out{suffix}").touch()
        ivc(*command)
        ivc(*command)
        form = FORMATS[suffix]
        soundfile.write(f"out{suffix}", utterance(100), 16000, form.coding, format=form.container)
        assert "not audio that ivc-tools wrote" in refused(*command)

    @pytest.mark.parametrize("command", ["convert --mapping", "apply-mapping"])
    def test_one_recording_in_an_output_folder_stops_all_work(self, mapping, command):
        Path("out").mkdir()
        shutil.copy("in/b.wav", "out/b.wav")
        assert "out/b.wav: exists" in refused(*command.split(), mapping, "in", "out")
        assert list(Path("out").iterdir()) == [Path("out/b.wav")]

    @pytest.mark.parametrize(
        "content",
        [
            b"a the words that were said\n",
            b"a [noise] and then words\n",
            b"a in/a.wav\n",
            b"a RIFF\0\0\0\0WAVE",
            muxed("ipod", "aac", [utterance(100)], 16000),
            (RELEASED / "ubm.mdl").read_bytes(),
        ],
        ids=["text", "tagged text", "wav.scp", "wav.ark", "memo", "model"],
    )
    def test_a_table_spares_what_only_looks_like_one(self, content):
        Path("precious").write_bytes(content)
        assert "not a table" in refused("extract-mfcc", "in", "precious")
        assert Path("precious").read_bytes() == content

    def test_released_files_are_known_for_what_they_are(self, mapping):
        for name in ("john.voice", "refined.flac", "ivectors.ark"):
            shutil.copyfile(RELEASED / name, name)
        assert "not a mapping" in refused("learn-mapping", "in", "in", "john.voice")
        ivc("enroll", "in", "john.voice")
        ivc("convert", "--mapping", mapping, "in/a.wav", "refined.flac")
        ivc("extract-mfcc", "in", "ivectors.ark")
