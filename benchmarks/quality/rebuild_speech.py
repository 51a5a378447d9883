"""Try to get the words of some recordings back from their voice file, and from a mapping to them.

Whatever frames the file gives are chained: each is linked to the one that best continues it, by an
optimal assignment, so that each is used once. WORLD speaks the chains, and wav2vec2 transcribes
them. A word counts if it is anywhere in that transcript, so chance alone gives some: that is the
best attack, scored against the speaker's other sentences. The true frames show that it works.
"""

from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ivc_tools import api
from ivc_tools.conversion.methods.refined.frames import REACH, EnvelopeFrames
from ivc_tools.dsp.pitch import track_pitch
from ivc_tools.dsp.sampling import interpolation, smooth
from ivc_tools.dsp.spectra import RATE, SHIFT, STRIDE, measure_envelopes, to_analysis_rate
from ivc_tools.evaluation.imports import import_with_stand_in
from ivc_tools.evaluation.pretrained.recognisers import recogniser
from ivc_tools.io.audio.decoding import read_audio

ORDER = 24
BINS = np.fft.rfftfreq(1024, 1 / RATE)


@cache
def transcriber():
    return recogniser(None, "en").load()


def words(samples):
    parts = np.array_split(samples, len(samples) // (15 * RATE) + 1)
    return [word for part in parts for word in transcriber()(np.pad(part, 800)).split()]


def speak(frames, band):
    f0 = frames.f0.astype(float)
    spectra = np.exp(2 * smooth(frames.envelopes, 1) @ interpolation(band.hertz, BINS), dtype=float)
    aperiodicity = np.where(f0[:, None] > 0, np.interp(BINS, [0, 8000], [0.001, 0.6]), 1.0)
    return import_with_stand_in("pyworld").synthesize(f0, spectra, aperiodicity, RATE, 1000 * SHIFT)


def chained(frames, band, reach):
    """Link frames whose envelopes `reach` / 2 steps ahead and behind agree."""
    cosines = band.cosines(ORDER)
    before, now, after = frames.in_context(cosines, (-REACH, 0, REACH))
    share = reach / REACH
    ahead, behind = now + share * (after - now), now + share * (before - now)
    costs = cdist(ahead, now) ** 2 + cdist(now, behind) ** 2
    pitch = frames.log_pitch(0)[:, None]
    costs += np.minimum(900 * (pitch - pitch.T) ** 2, 4 + 30 * ((pitch > 0) & (pitch.T > 0)))
    np.fill_diagonal(costs, 1e9)
    following, left, order = linear_sum_assignment(np.sqrt(costs))[1], set(range(len(now))), []
    row = int(now[:, 0].argmin())
    while left:
        if row not in left:  # the chain has closed, so go on with the best frame that is left
            row = min(left, key=costs[order[-1]].__getitem__)
        left.remove(row)
        order.append(row)
        row = following[row]
    return np.array(order)


def attacks_on_frames(frames, band):
    for reach in (1, 2, 3):
        some = frames[::reach]
        yield some[np.repeat(chained(some, band, reach), reach)]


def attacks_on_voice(part):
    """The frames that learning draws; the means; and each cluster as a path along its motion."""
    frames, clusters = part.frames(part.band), part.clusters
    yield from attacks_on_frames(frames, part.band)
    groups = np.split(np.arange(len(frames)), np.cumsum(clusters.counts)[:-1])
    centres = EnvelopeFrames(
        *(np.stack([x[rows].mean(axis=0) for rows in groups]) for x in vars(frames).values())
    )
    order = chained(centres, part.band, REACH)
    yield centres[np.repeat(order, np.minimum(clusters.counts[order], 9))]
    paths = []
    for k in order:
        slope = centres.motion[k, 1] - centres.motion[k, 0]
        rows = groups[k][np.argsort(frames.envelopes[groups[k]] @ slope)]
        paths.append(rows[np.linspace(0, len(rows) - 1, min(len(rows), 10)).astype(int)])
    yield frames[np.concatenate(paths)]


def exemplar_frames(transform):
    """A mapping's exemplars, with the context and the pitch that their keys hold."""
    keys, envelopes = transform.exemplars.keys, transform.exemplars.envelopes
    cosines = transform.band.cosines(ORDER)
    before, now, after = np.split(keys[:, :-2], 3, axis=1)
    lifter = np.r_[0.5, (np.arange(1, cosines.shape[1]) / 5) ** 0.3]
    motion = np.stack([1.5 * (side / 0.6 - now) / lifter for side in (before, after)], axis=1)
    f0 = np.exp(keys[:, -1] / 25 + transform.pitch_centre) * (keys[:, -2] > 0)
    return EnvelopeFrames(envelopes, f0, motion @ cosines.T)


def true_frames(recordings, band):
    samples = np.concatenate(recordings)
    f0 = track_pitch(samples, RATE)[::STRIDE]
    frames = EnvelopeFrames(measure_envelopes(samples, f0)[:, band.points], f0)
    before, now, after = frames.in_context(np.eye(len(band.hertz)), (-REACH, 0, REACH))
    return EnvelopeFrames(frames.envelopes, f0, np.stack([before - now, after - now], axis=1))


def attack(folders: list[Path], sentences: int) -> dict[str, np.ndarray]:
    """The share of the words that each route gives, and by chance. A folder is one speaker's."""
    totals, spoken = Counter(), 0
    for folder in folders:
        paths = sorted(folder.iterdir())
        own, others = (
            [to_analysis_rate(*read_audio(path)) for path in some[:sentences]]
            for some in (paths, paths[::-1])
        )
        said, unrelated = (Counter(w for x in some for w in words(x)) for some in (own, others))
        voice = api.enroll((samples, RATE) for samples in own)
        part, transform = voice.parts["refined"], api.learn(voice, voice).transform
        true = true_frames(own, part.band)
        routes = {
            "the true frames, shuffled": attacks_on_frames(true, part.band),
            "a voice file": attacks_on_voice(part),
            "a mapping": attacks_on_frames(exemplar_frames(transform), part.band),
        }
        for name, attempts in routes.items():
            heard = [Counter(words(speak(frames, part.band))) for frames in attempts]
            totals[name] += np.array(
                [max((x & y).total() for x in heard) for y in (said, unrelated)]
            )
        spoken += said.total()
    return {name: count / spoken for name, count in totals.items()}
