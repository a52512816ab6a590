"""Turning sentences into the padded arrays of integers that a network reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import keras
import numpy as np

from nerlab.corpus.types import Array, Sentence

PADDING, UNKNOWN = 0, 1  # the two ids that stand for no word


class TokenInput(NamedTuple):
    """Something that the network is told about each token: one category, such as its word."""

    name: str
    function: Callable[[Sentence], Sequence[str]]


def lower_words(sentence: Sentence) -> list[str]:
    """The words in lower case, as GloVe has them."""
    return [word.lower() for word in sentence.words]


def number_symbols(symbols: Iterable[str]) -> dict[str, int]:
    """Give each distinct symbol an id, from 2 upwards."""
    return {symbol: index for index, symbol in enumerate(dict.fromkeys(symbols), start=2)}


def number_labels(tag_sequences: Iterable[list[str]]) -> dict[str, int]:
    """Map the n tags to 0..n-1, with `O` first."""
    others = sorted({tag for tags in tag_sequences for tag in tags} - {"O"})
    return {tag: index for index, tag in enumerate(["O", *others])}


def pad_ids(sequences: Iterable[Sequence[str]], ids: dict[str, int], filler: int) -> Array:
    """Look up each symbol, and fill up on the right to the longest sequence; none is cut."""
    numbered = [[ids.get(symbol, UNKNOWN) for symbol in sequence] for sequence in sequences]
    return np.asarray(keras.utils.pad_sequences(numbered, padding="post", value=filler))


def length_batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Group the sentences' indices by length, into batches of about `tokens` padded tokens."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def input_batch(
    columns: list[list[Sequence[str]]], vocabularies: list[dict[str, int]], batch: list[int]
) -> Array:
    """Ids of shape (sentences, tokens, inputs), from `columns[input][sentence][token]`."""
    pairs = zip(columns, vocabularies, strict=True)
    return np.dstack([pad_ids([column[i] for i in batch], ids, PADDING) for column, ids in pairs])
