"""Turning words and tags into the padded arrays of integers that a network reads."""

import re
from collections.abc import Iterable, Sequence

import keras
import numpy as np

from nerlab.corpus.types import Array, Sentence

PADDING, UNKNOWN = 0, 1  # the two ids that stand for no word


def plain_words(sentence: Sentence) -> list[str]:
    """Return the words in lower case, as GloVe has them, and with every digit as 0."""
    return [re.sub(r"\d", "0", word.lower()) for word in sentence.words]


def number_symbols(symbols: Iterable[str]) -> dict[str, int]:
    """Give each distinct symbol an id, from 2 upwards."""
    return {symbol: index for index, symbol in enumerate(dict.fromkeys(symbols), start=2)}


def number_labels(tag_sequences: Iterable[list[str]]) -> dict[str, int]:
    """Map the n tags to the numbers 0 to n-1, with `O` first."""
    others = sorted({tag for tags in tag_sequences for tag in tags} - {"O"})
    return {tag: index for index, tag in enumerate(["O", *others])}


def pad_ids(sequences: Iterable[Sequence[str]], ids: dict[str, int], filler: int) -> Array:
    """Look up each symbol, and fill up on the right to the longest sequence; none is cut."""
    numbered = [[ids.get(symbol, UNKNOWN) for symbol in sequence] for sequence in sequences]
    return np.asarray(keras.utils.pad_sequences(numbered, padding="post", value=filler))
