"""The forward-backward algorithm: how probable a stretch of tags is, over all tag sequences."""

import numpy as np

from nerlab.corpus.types import Array
from nerlab.decoding.packing import Packing, pack

LEAST_SCORE = -200.0  # below the best one; a product of three such odds is still above zero


def forward_backward(scores: Array, transitions: Array, packing: Packing) -> tuple[Array, ...]:
    """Return the exponentials of scores and transitions, then the forward and backward passes.

    A pass is the relative weight of all paths that arrive at each tag, of shape (tokens, tags).
    The backward pass is a forward pass over everything reversed, so one loop does both.
    """
    best = scores[np.arange(len(scores)), scores.argmax(axis=1), None]  # quicker than max
    odds = np.exp(np.maximum(scores - best, LEAST_SCORE), dtype=float)
    transition_odds = np.exp(np.maximum(transitions - transitions.max(), LEAST_SCORE), dtype=float)
    moves, ones = np.array([transition_odds, transition_odds.T]), np.ones((len(transitions), 1))
    packed = odds.take(packing.order, axis=0)
    arriving = np.ones(packed.shape)
    for before, after in packing.steps:
        leaving = arriving[:, before] * packed[:, before]
        leaving /= leaving @ ones
        arriving[:, after] = leaving @ moves
    forward, backward = packed  # its memory is free again
    forward[packing.order[0]], backward[packing.order[1]] = arriving
    return odds, transition_odds, forward, backward


def tag_probabilities(scores: Array, transitions: Array, bounds: Array) -> tuple[Array, Array]:
    """Return the marginals (tokens, tags), and the expected transition counts (tags, tags)."""
    packing = pack(bounds, len(transitions))
    odds, transition_odds, forward, backward = forward_backward(scores, transitions, packing)
    onward = odds * backward
    onward /= np.einsum("ij,ij->i", forward, onward)[:, None]
    leaving = forward * odds
    leaving /= leaving.sum(axis=1, keepdims=True)
    leaving[bounds[1:] - 1] = 0
    return forward * onward, transition_odds * (leaving[:-1].T @ onward[1:])


def span_probabilities(
    scores: Array, transitions: Array, packing: Packing, path: Array, start: Array, end: Array
) -> Array:
    """Return each span's probability of having the tags that `path` gives it."""
    odds, transition_odds, forward, backward = forward_backward(scores, transitions, packing)
    onward, index = odds * backward, np.arange(len(path))

    def log_share(arriving: Array) -> Array:
        weights = arriving * onward
        return np.asarray(np.log(weights[index, path] / weights.sum(axis=1) + 1e-300))

    # The first tag's marginal, times each later tag's probability given the one before it.
    given_previous = log_share(transition_odds[path[index - 1]]).cumsum()
    later = given_previous[end - 1] - given_previous[start]
    return np.asarray(np.exp(log_share(forward)[start] + later))
