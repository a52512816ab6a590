"""What the BiLSTM-CNN-CRF reads: for each token a vector, some categories, and its spelling."""

from typing import NamedTuple

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.features.keys import find_rows
from nerlab.features.templates import Evidence, Lexicon

LETTERS = 16  # a longer word keeps its two ends
CASE_INPUTS = ["case", "usual_case", "elsewhere", "line"]
GAZETTEER_INPUTS = [
    "name_type name_place", "name_fame", "guess", "in_names", "early_in_names", "late_in_names",
    "name_type@fullest name_place@fullest", "run@fullest", "guess@fullest.first",
    "guess@fullest.last", "guess_if_name", "head",
]  # fmt: skip


class Batch(NamedTuple):
    """`word` is (sentences, tokens), and points into the batch's own distinct words."""

    vectors: Array
    letters: Array
    word: Array
    categories: Array
    real: Array


def letter_codes(words: list[str]) -> Array:
    """Of (words, letters): ASCII codes between a mark for each end, and then zeros."""
    half = LETTERS // 2 - 1
    short = (word if len(word) <= 2 * half else word[:half] + word[-half:] for word in words)
    marked = [f"\1{word}\2".encode("ascii", "replace") for word in short]
    return np.array(marked, f"S{LETTERS}").view(np.uint8).reshape(-1, LETTERS).astype(np.int32)


def category_keys(text: FlatText, lexicon: Lexicon) -> Array:
    """Of (tokens, categories). The first is the word itself."""
    evidence = Evidence(text, lexicon)
    return np.stack([evidence.keys(t) for t in ["word", *CASE_INPUTS, *GAZETTEER_INPUTS]], axis=1)


def padded_tokens(bounds: Array, sentences: list[int]) -> Array:
    """The token at each place of a batch of these sentences; -1 is padding."""
    start, end = bounds[sentences], bounds[np.add(sentences, 1)]
    tokens = start[:, None] + np.arange((end - start).max())
    return np.where(tokens < end[:, None], tokens, -1)


def make_batches(
    text: FlatText, vectors: Array, keys: Array, known: Array, tokens: list[Array]
) -> list[Batch]:
    """`vectors` are those of the text's words. A category that is not `known` gets id 0."""
    categories = 1 + find_rows(known, keys.ravel()).reshape(keys.shape).astype(np.int32)
    letters, batches = letter_codes(text.words), []
    for token in tokens:
        distinct, word = np.unique(text.word[token], return_inverse=True)
        own = word.reshape(token.shape).astype(np.int32)
        real = (token >= 0).astype(np.float32)
        batches.append(Batch(vectors[distinct], letters[distinct], own, categories[token], real))
    return batches
