"""The Viterbi algorithm: the best tag sequence, without trying them all."""

import numpy as np

from nerlab.corpus.types import Array
from nerlab.decoding.packing import Packing


def viterbi(scores: Array, transitions: Array, packing: Packing) -> Array:
    """Return each token's best tag, from scores (tokens, tags) and transitions (tags, tags)."""
    order, moves = packing.order[0], transitions[:, None]
    best = scores.take(order, axis=0).astype(float)  # the score of the best path to each tag
    for before, after in packing.steps:
        best[after] += np.maximum.reduce(np.add(best[before].T[..., None], moves, order="C"))
    tags = best.argmax(axis=1)  # right for the last tokens; walk back from those
    for before, after in reversed(packing.steps):
        tags[before] = (best[before] + transitions.T[tags[after]]).argmax(axis=1)
    path = np.empty_like(tags)
    path[order] = tags
    return np.asarray(path)
