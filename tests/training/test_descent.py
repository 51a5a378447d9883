"""The network against its equation, and its gradients against finite differences."""

import numpy as np
import pytest

from ivc_tools.models.network import Network
from ivc_tools.training.descent import backpropagate, initialise, orthogonalise, train, weights
from ivc_tools.training.encoder import contrastive_loss


def random_network(rng):
    shapes = [each.shape for each in weights(initialise(3, 4, 2, (1, 3, 20), rng))]
    return Network((1, 3, 20), *(rng.normal(0, 0.5, shape) for shape in shapes))


def squared_error(truth):
    return lambda outputs: (np.mean((outputs - truth) ** 2), 2 * (outputs - truth) / truth.size)


def test_the_network_is_its_equation():
    rng = np.random.default_rng(0)
    network, inputs = random_network(rng), rng.normal(size=(9, 3))
    h = dict(enumerate(inputs @ network.entry))
    blocks = network.dilations, network.convolutions, network.biases, network.projections
    for d, a, b, c in zip(*blocks, strict=True):
        taps = {t: np.concatenate([h.get(t + k, np.zeros(4)) for k in (-d, 0, d)]) for t in h}
        h = {t: h[t] + np.maximum(taps[t] @ a + b, 0) @ c for t in h}
    np.testing.assert_allclose(network(inputs), list(h.values()) @ network.exit + network.offsets)


@pytest.mark.parametrize("loss", [squared_error(np.ones((4, 9, 2))), contrastive_loss])
def test_gradients_are_those_of_finite_differences(loss):
    rng = np.random.default_rng(1)
    network, inputs = random_network(rng), rng.normal(size=(4, 9, 3))
    value, gradients, by_inputs = backpropagate(network, inputs, loss)
    for weight, gradient in zip([*weights(network), inputs], [*gradients, by_inputs], strict=True):
        step = 1e-7 * rng.normal(size=weight.shape)
        weight += step
        assert loss(network(inputs))[0] - value == pytest.approx(np.vdot(gradient, step), rel=1e-3)
        weight -= step


def test_orthogonalising_keeps_the_singular_vectors_and_evens_the_values():
    matrix = np.random.default_rng(3).normal(size=(60, 20)) * np.geomspace(1, 20, 20)
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    np.testing.assert_allclose(left.T @ orthogonalise(matrix) @ right.T, np.eye(20), atol=0.25)


@pytest.mark.parametrize("orthogonal", [False, True])
def test_training_finds_a_planted_rule(orthogonal):
    rng, losses = np.random.default_rng(2), []
    network = initialise(1, 16, 1, (2,), rng)

    def next_batch():
        inputs = rng.normal(size=(8, 50, 1)).astype(np.float32)
        return inputs, squared_error(np.abs(np.pad(inputs, ((0, 0), (2, 0), (0, 0)))[:, :-2]))

    train(network, next_batch, 800, lambda _, loss: losses.append(loss), orthogonal)
    assert losses[-1] < 0.02 * losses[0]
