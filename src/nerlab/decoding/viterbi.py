"""The Viterbi algorithm: the best tag sequence, without trying them all."""

import numpy as np

from nerlab.compiling import compiled_after
from nerlab.corpus.types import Array


@compiled_after(10_000)
def viterbi(scores: Array, transitions: Array, bounds: Array) -> Array:
    """Return each token's best tag, from scores (tokens, tags) and transitions (tags, tags).

    Sentence `s` is the tokens from `bounds[s]` up to `bounds[s + 1]`.
    """
    tags, path = len(transitions), np.zeros(len(scores), np.intp)
    arriving = np.empty(tags)
    for s in range(len(bounds) - 1):
        start, length = bounds[s], bounds[s + 1] - bounds[s]
        best = np.empty((length, tags))  # the score of the best path that ends in each tag
        for t in range(length):
            arriving[:] = -np.inf if t else 0.0
            for i in range(tags if t else 0):
                so_far = best[t - 1, i]
                for j in range(tags):
                    arriving[j] = max(arriving[j], so_far + transitions[i, j])
            for j in range(tags):
                best[t, j] = arriving[j] + scores[start + t, j]
        for t in range(length - 1, -1, -1):  # walk back along the winning path
            top = -np.inf
            for i in range(tags):
                onward = transitions[i, path[start + t + 1]] if t + 1 < length else 0.0
                if best[t, i] + onward > top:
                    top, path[start + t] = best[t, i] + onward, i
    return path
