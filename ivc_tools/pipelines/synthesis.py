"""The paper's vocoder, from tables: recordings take the envelopes of other features."""

from ivc_tools.conversion.controls import Controls, plan_pitch
from ivc_tools.conversion.prosody import PitchProfile
from ivc_tools.conversion.speech import isolate
from ivc_tools.dsp.front_end import FrontEnd
from ivc_tools.dsp.limiter import as_loud_as
from ivc_tools.dsp.mfcc import extract_mfcc
from ivc_tools.dsp.mfcc_ar import resynthesise
from ivc_tools.dsp.pitch import THOROUGH, track_pitch
from ivc_tools.errors import blaming
from ivc_tools.io.audio.encoding import write_converted
from ivc_tools.io.datadir.utterances import Utterance, Utterances
from ivc_tools.io.overwrite import Destination
from ivc_tools.io.tables.features import Features
from ivc_tools.pipelines.batch import run_batch


def synthesise_table(
    wavs: Utterances,
    features: Features,
    folder: Destination,
    *,
    front_end: FrontEnd,
    pitches: tuple[PitchProfile, PitchProfile] | None,
    warp: float,
    threads: int,
) -> None:
    """`pitches` are the source's and the target's. Without them, the pitch stays."""
    with blaming(features.table.name):
        front_end.require_invertible()
    paths = folder.wav_files([each.key for each in wavs])

    def synthesise(utterance: Utterance) -> None:
        (samples, rate), new_mfcc = utterance.load(), features.table[utterance.key]
        mfcc = extract_mfcc(samples, rate, front_end)
        pitch = None
        if pitches:
            f0 = track_pitch(*isolate((samples, rate)), pitches[0].range, stride=THOROUGH)
            pitch = f0, plan_pitch(f0, pitches, Controls())
        with blaming(f"{features.table.name}: key '{utterance.key}'"):
            speech = resynthesise(samples, rate, mfcc, new_mfcc, front_end, pitch, warp)
        write_converted(paths[utterance.key], [as_loud_as(samples, speech, rate)], rate)

    run_batch(synthesise, wavs, threads, wavs.permissive)
