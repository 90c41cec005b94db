"""Fits the weights of a linear ranker, so that a softmax over the turns favours the evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MAX_STEPS = 30


class Example(NamedTuple):
    features: NDArray[np.float64]
    """A row for each turn."""
    evidence: NDArray[np.bool_]


def fit(examples: Sequence[Example], penalty: float) -> NDArray[np.float64]:
    """Newton's method on the cross-entropy, with a ridge `penalty`."""
    weights = np.zeros(examples[0].features.shape[1])
    loss, step = _loss_and_step(examples, weights, penalty)
    for _ in range(_MAX_STEPS):
        next_loss, next_step = _loss_and_step(examples, weights - step, penalty)
        if abs(loss - next_loss) < 1e-5 * loss:
            break
        if next_loss > loss:
            step /= 2
        else:
            weights, loss, step = weights - step, next_loss, next_step
    return weights


def _loss_and_step(
    examples: Sequence[Example], weights: NDArray[np.float64], penalty: float
) -> tuple[float, NDArray[np.float64]]:
    loss = penalty * weights @ weights / 2
    gradient, hessian = penalty * weights, penalty * np.eye(len(weights))
    for features, evidence in examples:
        scores = features @ weights
        scores -= np.logaddexp.reduce(scores)
        chances = np.exp(scores)
        expected = chances @ features
        loss -= scores[evidence].mean()
        gradient += expected - features[evidence].mean(axis=0)
        hessian += (features.T * chances) @ features - np.outer(expected, expected)
    return loss, np.linalg.solve(hessian, gradient)
