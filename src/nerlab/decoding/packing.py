"""An order of tokens in which one NumPy call does a step of every sentence at once."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nerlab.corpus.flat import owners
from nerlab.corpus.types import Array

BLOCK_SCORES = 50_000  # sentences times pairs of tags in one step, which then fits in the cache


class Packing(NamedTuple):
    """All first tokens, then all second tokens, and so on, as in PyTorch's `PackedSequence`.

    `order` has shape (2, tokens); its second row counts from the sentences' ends. Each of the
    `steps` is two slices of that order: some tokens, and the tokens that follow those.
    """

    order: Array
    steps: list[tuple[slice, slice]]


def pack(bounds: Array, tags: int) -> Packing:
    """Pack the sentences; sentence `s` is the tokens from `bounds[s]` up to `bounds[s + 1]`."""
    lengths = bounds[1:] - bounds[:-1]
    counts = len(lengths) - np.bincount(lengths).cumsum()[:-1]  # of sentences that reach a place
    place, edges = owners(counts), [0, *accumulate(counts.tolist())]
    sentence = (-lengths).argsort()[np.arange(len(place)) - np.array(edges)[place]]
    most, steps = BLOCK_SCORES // tags**2 + 1, []
    for (before, _), (start, end) in pairwise(pairwise(edges)):
        for first in range(0, end - start, most):
            last = min(first + most, end - start)
            steps.append((slice(before + first, before + last), slice(start + first, start + last)))
    return Packing(np.array([bounds[sentence] + place, bounds[sentence + 1] - 1 - place]), steps)
