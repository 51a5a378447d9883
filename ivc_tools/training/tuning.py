"""Tuning the content encoder and the decoder together, so that the teacher hears the words.

Apart, neither knows which of its errors cost a word. Here an utterance is spoken in an invented
voice, and the teacher's units of that sound should be those of the original. Copying the speaker
would do that too. So every change from what the untuned networks give has a price, and only those
that mend the words are worth it.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.conversion.anonymity.delivery import Delivery
from ivc_tools.conversion.anonymity.intonation import neutral_contour
from ivc_tools.conversion.anonymity.invention import invent
from ivc_tools.dsp.sampling import smooth
from ivc_tools.dsp.spectra import log_rms
from ivc_tools.models.built_in import built_in
from ivc_tools.models.content import INPUTS, PAIR, UNITS, encode
from ivc_tools.models.decoder import TO_ENVELOPES, decode
from ivc_tools.models.network import Network
from ivc_tools.training.descent import Descent, backpropagate, repeat
from ivc_tools.training.readings import Reading, draw_warps
from ivc_tools.training.teacher import Teacher

_BATCH = 4  # utterances
_PACE = 0.08
_PRICE = 0.3  # of a squared change in the decoder's outputs, in squared errors of the units
_WARP, _BEND = 0.08, 0.015
_SPOILT_SHARE = 0.2
_USUAL_LENGTH = 300  # frames of content: a longer utterance is drawn less often
_PAUSE = (-5.0, -3.5)  # from 43 to 30 dB below the speech level, frames come to matter fully


def tune(
    readings: Sequence[Reading],
    teacher: Teacher,
    steps: int,
    seed: int,
    report: Callable[[int, float], None],
) -> dict[str, Network]:
    """It starts from the two built-in networks, so train those first."""
    rng = np.random.default_rng(seed)
    networks = {name: deepcopy(built_in(name)) for name in ("content", "decoder")}
    descents = [Descent(each, steps, True, _PACE) for each in networks.values()]
    warps = draw_warps(_WARP, _BEND, rng)
    odds = np.array([1 / max(len(each.units), _USUAL_LENGTH) for each in readings])

    def example(reading: Reading) -> tuple[float, list[Floats], list[Floats]]:
        """The loss, and the gradients of each network."""
        heard = reading.spectra[int(rng.random() < _SPOILT_SHARE)].astype(np.float32)
        heard = heard @ rng.choice(warps)
        contour, owners = neutral_contour(reading.f0, rng), np.zeros(len(heard), np.intp)
        delivery = Delivery(contour, owners, [invent(rng).persona])
        untuned = decode(delivery.features(encode(heard)))
        levels = log_rms(reading.envelopes.astype(np.float32))
        weights = smooth(np.interp(levels, _PAUSE, (0.1, 1)), 4)[::PAIR, None]
        by_decoder: list[Floats] = []

        def loss_of_outputs(outputs: Floats) -> tuple[float, Floats]:
            spoken, change = delivery.speak(outputs, rng), outputs - untuned
            value, by_envelopes = teacher.correction(spoken / spoken.std(), reading.units, weights)
            by_rows = np.pad(by_envelopes @ TO_ENVELOPES.T, ((0, 0), (1, 0)))  # none by voicing
            gradient = by_rows.reshape(outputs.shape) + 2 * _PRICE * change / change.size
            share = len(outputs) / _USUAL_LENGTH
            return value + _PRICE * float(np.square(change).mean()), share * gradient

        def loss_of_units(units: Floats) -> tuple[float, Floats]:
            inputs = delivery.features(units)
            value, by_decoder[:], by_inputs = backpropagate(
                networks["decoder"], inputs, loss_of_outputs
            )
            return value, by_inputs[:, :UNITS]

        value, by_content, _ = backpropagate(
            networks["content"], heard.reshape(-1, INPUTS), loss_of_units
        )
        return value, by_content, by_decoder

    def take_step() -> float:
        chosen = rng.choice(len(readings), _BATCH, p=odds / odds.sum())
        values, *by_network = zip(*(example(readings[k]) for k in chosen), strict=True)
        for descent, gradients in zip(descents, by_network, strict=True):
            descent.step([np.sum(each, axis=0) for each in zip(*gradients, strict=True)])
        return float(np.mean(values))

    repeat(take_step, steps, report)
    return networks
