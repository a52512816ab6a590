"""The types EMAIL and URL, which a pattern finds better than any model."""

import re

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.decoding.spans import Spans

ADDRESS_TYPES = ("EMAIL", "URL")
ADDRESS = re.compile(r"(?P<URL>(?i:https?://|www\.)\S+)|(?P<EMAIL>\w[\w.+-]*+@[\w-]++(\.[\w-]++)+)")


def addresses(text: FlatText, types: set[str]) -> Spans:
    """Find the tokens that are addresses of these types."""
    matches = map(ADDRESS.fullmatch, text.words)
    kinds = np.array([m.lastgroup if m and m.lastgroup in types else "" for m in matches], object)
    start = np.flatnonzero((kinds != "")[text.word])
    return Spans(start, start + 1, kinds[text.word[start]], np.ones(len(start)))
