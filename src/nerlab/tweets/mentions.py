"""Spans of tokens that are to be typed, and what lies in and around each."""

import numpy as np

from nerlab.corpus.types import Array
from nerlab.features.keys import Table, look_up
from nerlab.features.name_spans import span_keys
from nerlab.models.ranges import ranges
from nerlab.tweets.evidence import TYPES, TweetEvidence

WINDOW = 3  # tokens on each side


def row_sums(owner: Array, rows: Array, owners: int) -> Array:
    """The sum of each owner's rows."""
    return np.stack([np.bincount(owner, column, owners) for column in rows.T], axis=1)


class Mentions:
    def __init__(self, evidence: TweetEvidence, start: Array, end: Array, freebase: Table) -> None:
        self.evidence, self.start, self.end = evidence, start, end
        tweet, bounds = evidence.text.sentence[start], evidence.bounds
        self.inside = ranges(start, end)
        self.window = ranges(
            np.maximum(start - WINDOW, bounds[tweet]), np.minimum(end + WINDOW, bounds[tweet + 1])
        )
        self.names = span_keys(evidence.read("bare", ""), start, end)  # of the lower-cased string
        listed = look_up(freebase, self.names)["type"]
        self.listed = listed[:, None] >> np.arange(len(TYPES)) & 1  # (mentions, types)

    def __len__(self) -> int:
        return len(self.start)

    def total(self, owner: Array, values: Array) -> Array:
        return row_sums(owner, values, len(self))
