"""The forward-backward algorithm: how probable a stretch of tags is, over all tag sequences."""

import numpy as np

from nerlab.compiling import compiled_after
from nerlab.corpus.flat import ranges
from nerlab.corpus.types import Array

LEAST_SCORE = -200.0  # below the best one; a product of three such odds is still above zero


@compiled_after(20_000)
def forward_pass(odds: Array, transition_odds: Array, opens: Array) -> Array:
    """Return the relative weight of all paths that arrive at each tag, (tokens, tags).

    `odds` and `moves` are the exponentials of the scores and transitions; `opens` is true where
    a sentence begins. Given everything reversed, this is the backward pass.
    """
    tokens, tags = odds.shape
    arriving, row = np.ones((tokens, tags)), np.empty(tags)
    for t in range(tokens):
        if not opens[t]:
            total = 0.0
            row[:] = 0.0
            for i in range(tags):
                weight = arriving[t - 1, i] * odds[t - 1, i]
                total += weight
                for j in range(tags):
                    row[j] += weight * transition_odds[i, j]
            scale = 1.0 / total
            for j in range(tags):
                arriving[t, j] = row[j] * scale
    return arriving


def forward_backward(scores: Array, transitions: Array, bounds: Array) -> tuple[Array, ...]:
    """Return the exponentials of scores and transitions, then the forward and backward passes."""
    best = np.take_along_axis(scores, scores.argmax(axis=1, keepdims=True), 1)  # quicker than max
    odds = np.exp(np.maximum(scores - best, LEAST_SCORE), dtype=float)
    transition_odds = np.exp(np.maximum(transitions - transitions.max(), LEAST_SCORE), dtype=float)
    edge = np.zeros(len(scores) + 1, bool)
    edge[bounds] = True
    forward = forward_pass(odds, transition_odds, edge[:-1])
    backward = forward_pass(odds[::-1].copy(), transition_odds.T.copy(), edge[:0:-1].copy())[::-1]
    return odds, transition_odds, forward, backward


def tag_probabilities(scores: Array, transitions: Array, bounds: Array) -> tuple[Array, Array]:
    """Return the marginals (tokens, tags), and the expected transition counts (tags, tags)."""
    odds, transition_odds, forward, backward = forward_backward(scores, transitions, bounds)
    onward = odds * backward
    onward /= np.einsum("ij,ij->i", forward, onward)[:, None]
    leaving = forward * odds
    leaving /= leaving.sum(axis=1, keepdims=True)
    leaving[bounds[1:] - 1] = 0
    return forward * onward, transition_odds * (leaving[:-1].T @ onward[1:])


def span_probabilities(
    scores: Array, transitions: Array, bounds: Array, path: Array, start: Array, end: Array
) -> Array:
    """Return each span's probability of having the tags that `path` gives it."""
    odds, transition_odds, forward, backward = forward_backward(scores, transitions, bounds)

    def share(before: Array, tokens: Array) -> Array:
        weights = before * odds[tokens] * backward[tokens]
        return np.asarray(weights[np.arange(len(tokens)), path[tokens]] / weights.sum(axis=1))

    # The first tag's marginal, times each later tag's probability given the one before it.
    probability = share(forward[start], start)
    span, tokens = ranges(start + 1, end)
    np.multiply.at(probability, span, share(transition_odds[path[tokens - 1]], tokens))
    return probability
