"""Keeping the states of the words that a student has met, since most words come again."""

from collections.abc import Callable
from itertools import chain, count, filterfalse

import numpy as np

from nerlab.corpus.types import Array

MAX_WORDS = 200_000  # about 60 MB; a full cache is emptied
MAX_CHARACTERS = 4_000_000


class WordCache:
    """`describe` gives arrays with a row for each word, and a last one for the unreal word."""

    def __init__(self, describe: Callable[[list[str]], tuple[Array, ...]]) -> None:
        self.describe, self.characters = describe, 0
        self.rows: dict[str, int] = {}
        self.arrays: list[Array] = []

    def clear(self, capacity: int) -> None:
        """Forget all words. The system gives the arrays memory only as they are filled."""
        self.rows, self.characters, unreal = {}, 0, self.describe([])
        arrays = [np.zeros((capacity + 1, *own.shape[1:]), own.dtype) for own in unreal]
        for array, own in zip(arrays, unreal, strict=True):
            array[-1:] = own
        self.arrays = arrays

    def look_up(self, words: list[str], word: Array) -> list[Array]:
        """Return the arrays' rows for each token's `word`, and then the unreal word's."""
        room = len(self.arrays[0]) - 1 - len(self.rows) if self.arrays else -1
        if len(words) > room or self.characters > MAX_CHARACTERS:
            self.clear(max(MAX_WORDS, len(words)))
        if new := list(dict.fromkeys(filterfalse(self.rows.__contains__, words))):
            first = len(self.rows)
            for array, own in zip(self.arrays, self.describe(new), strict=True):
                array[first : first + len(new)] = own[:-1]
            self.rows.update(zip(new, count(first)))  # last, so an interruption leaves no gap
            self.characters += sum(map(len, new))
        rows = np.fromiter(chain(map(self.rows.__getitem__, words), [-1]), np.intp)
        rows = rows[np.concatenate([word, [-1]])]
        return [array.take(rows, axis=0) for array in self.arrays]
