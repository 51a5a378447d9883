"""Training a `Network`, by backpropagation."""

from collections.abc import Callable
from dataclasses import fields

import numpy as np

from ivc_tools.arrays import Floats
from ivc_tools.models.network import Network, product

Loss = Callable[[Floats], tuple[float, Floats]]
"""From a network's outputs, to the loss and its gradient by those outputs."""

_LEARNING_RATES = (1.5e-3, 4e-3)  # Adam's and Muon's, at the peak: they fall evenly to zero
_WARM_UP = 100  # steps
_DECAYS = (0.9, 0.99)  # of the gradient's mean, and of its mean square
_WEIGHT_DECAY = 0.05
_LONGEST_GRADIENT = 2.0  # times the usual length
_REPORTS = 20
_ADAMS_SIZE = 0.2  # the RMS of a step, over the rate
_QUINTICS = (  # each raises small singular values as far as it can
    (4.0848, -6.8946, 2.9270),
    (3.9505, -6.3029, 2.6377),
    (3.7418, -5.5913, 2.3037),
    (2.8769, -3.1427, 1.2046),
)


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


def backpropagate(
    network: Network, inputs: Floats, loss: Loss
) -> tuple[float, list[Floats], Floats]:
    """The loss, its gradient by each of `weights`, and its gradient by the inputs."""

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
    by_weights = [
        outer(inputs, by_hidden),
        *(np.stack(each) for each in zip(*reversed(by_block), strict=True)),
        outer(hidden, by_output),
        by_output.sum(frame_axes),
    ]
    return value, by_weights, product(by_hidden, network.entry.T)


def train(
    network: Network,
    next_batch: Callable[[], tuple[Floats, Loss]],
    steps: int,
    report: Callable[[int, float], None],
    orthogonal: bool = False,
) -> None:
    """Update the network in place. `report` gets the mean loss since it was last called."""
    descent = Descent(network, steps, orthogonal)

    def take_step() -> float:
        value, gradients, _ = backpropagate(network, *next_batch())
        descent.step(gradients)
        return value

    repeat(take_step, steps, report)


def repeat(
    take_step: Callable[[], float], steps: int, report: Callable[[int, float], None]
) -> None:
    losses = []
    for step in range(1, steps + 1):
        losses.append(take_step())
        if step % max(steps // _REPORTS, 1) == 0:
            report(step, float(np.mean(losses)))
            losses.clear()


class Descent:
    """Adam. If `orthogonal`, the blocks' matrices take Muon's steps, which pay on large batches."""

    def __init__(self, network: Network, steps: int, orthogonal: bool, pace: float = 1) -> None:
        self._rate = pace * _LEARNING_RATES[orthogonal]
        self._weights, self._steps, self._orthogonal = weights(network), steps, orthogonal
        self._moments = [(np.zeros_like(each), np.zeros_like(each)) for each in self._weights]
        self._taken, self._usual = 0, 0.0

    def step(self, gradients: list[Floats]) -> None:
        step = self._taken = self._taken + 1
        length = float(np.sqrt(sum(np.vdot(each, each) for each in gradients))) + 1e-30
        allowed = min(length, _LONGEST_GRADIENT * (self._usual or length))
        self._usual += (allowed - self._usual) * max(1 / step, 0.05)
        rate = self._rate * min(step / _WARM_UP, 1)
        rate *= 1 - (step - 1) / self._steps
        for weight, gradient, (mean, square) in zip(
            self._weights, gradients, self._moments, strict=True
        ):
            gradient *= allowed / length
            mean += (1 - _DECAYS[0]) * (gradient - mean)
            weight *= 1 - rate * _WEIGHT_DECAY
            if self._orthogonal and weight.ndim == 3:
                ahead = mean + (1 - _DECAYS[0]) * (gradient - mean)
                weight -= rate * _ADAMS_SIZE * weight.shape[1] ** 0.5 * orthogonalise(ahead)
            else:
                square += (1 - _DECAYS[1]) * (gradient * gradient + 1e-20 - square)
                weight -= rate * mean / np.sqrt(square)


def orthogonalise(tall: Floats) -> Floats:
    """Matrices with the same singular vectors, and singular values near 1, by Newton and Schulz."""
    tall = tall / (np.linalg.norm(tall, axis=(-2, -1), keepdims=True) + 1e-20)
    for a, b, c in _QUINTICS:
        gram = tall.mT @ tall
        tall = tall @ (a * np.eye(tall.shape[-1], dtype=tall.dtype) + b * gram + c * gram @ gram)
    return np.asarray(tall)
