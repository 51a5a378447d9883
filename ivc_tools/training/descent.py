"""Training a `Network`, by backpropagation and Adam."""

from collections.abc import Callable
from dataclasses import fields

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.models.network import Network, product

Loss = Callable[[Floats], tuple[float, Floats]]
"""From a network's outputs, to the loss and its gradient by those outputs."""

_LEARNING_RATE = 1.5e-3  # at its peak, from which it falls evenly to zero
_WARM_UP = 100  # steps
_DECAYS = (0.9, 0.99)  # of the gradient's mean, and of its mean square
_WEIGHT_DECAY = 0.05
_LONGEST_GRADIENT = 2.0  # times the usual length
_REPORTS = 20


def initialise(
    inputs: int, width: int, outputs: int, dilations: tuple[int, ...], rng: np.random.Generator
) -> Network:
    """Its outputs are all zero."""

    def normal(gain: float, *shape: int) -> Floats:
        return rng.normal(0, gain / np.sqrt(shape[-2]), shape).astype(np.float32)

    blocks = len(dilations)
    return Network(
        dilations,
        entry=normal(1, inputs, width),
        convolutions=normal(1, blocks, 3 * width, width),
        biases=np.zeros((blocks, width), np.float32),
        projections=normal(0.5, blocks, width, width),
        exit=np.zeros((width, outputs), np.float32),
        offsets=np.zeros(outputs, np.float32),
    )


def weights(network: Network) -> list[Floats]:
    return [getattr(network, field.name) for field in fields(network)[1:]]


def backpropagate(network: Network, inputs: Floats, loss: Loss) -> tuple[float, list[Floats]]:
    """The loss, and its gradient by each of `weights`."""

    def outer(left: Floats, right: Floats) -> Floats:
        return left.reshape(-1, left.shape[-1]).T @ right.reshape(-1, right.shape[-1])

    hidden = product(inputs, network.entry)
    blocks = list(network.run_blocks(hidden))
    value, by_output = loss(product(hidden, network.exit) + network.offsets)
    by_hidden, frame_axes = product(by_output, network.exit.T), tuple(range(inputs.ndim - 1))
    by_block = []
    for k, (taps, active) in reversed(list(enumerate(blocks))):
        by_active = product(by_hidden, network.projections[k].T)
        by_active *= active > 0
        by_block.append(
            (outer(taps, by_active), by_active.sum(frame_axes), outer(active, by_hidden))
        )
        before, now, after = np.split(product(by_active, network.convolutions[k].T), 3, axis=-1)
        dilation = network.dilations[k]
        by_hidden += now
        by_hidden[..., :-dilation, :] += before[..., dilation:, :]
        by_hidden[..., dilation:, :] += after[..., :-dilation, :]
    return value, [
        outer(inputs, by_hidden),
        *(np.stack(each) for each in zip(*reversed(by_block), strict=True)),
        outer(hidden, by_output),
        by_output.sum(frame_axes),
    ]


def train(
    network: Network,
    next_batch: Callable[[], tuple[Floats, Loss]],
    steps: int,
    report: Callable[[int, float], None],
) -> None:
    """Update the network in place. `report` gets the mean loss since it was last called."""
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in weights(network)]
    losses, usual = [], 0.0
    for step in range(1, steps + 1):
        value, gradients = backpropagate(network, *next_batch())
        length = float(np.sqrt(sum(np.vdot(each, each) for each in gradients))) + 1e-30
        allowed = min(length, _LONGEST_GRADIENT * (usual or length))
        usual += (allowed - usual) * max(1 / step, 0.05)
        rate = _LEARNING_RATE * min(step / _WARM_UP, 1) * (1 - (step - 1) / steps)
        for weight, gradient, (mean, square) in zip(
            weights(network), gradients, moments, strict=True
        ):
            gradient *= allowed / length
            mean += (1 - _DECAYS[0]) * (gradient - mean)
            square += (1 - _DECAYS[1]) * (gradient * gradient + 1e-20 - square)
            weight *= 1 - rate * _WEIGHT_DECAY
            weight -= rate * mean / np.sqrt(square)
        losses.append(value)
        if step % max(steps // _REPORTS, 1) == 0:
            report(step, float(np.mean(losses)))
            losses.clear()
