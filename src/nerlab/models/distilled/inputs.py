"""What the student reads: rows of one table for each word and token, and positions to look at."""

from typing import NamedTuple

import numpy as np

from nerlab.corpus.types import Array
from nerlab.features.keys import find_rows
from nerlab.features.surroundings import NOWHERE
from nerlab.features.templates import TokenFeatures, template_key

# Columns that hold hashes. Only the values that were frequent in training have a row.
USED_AFFIXES = ("prefix3", "suffix3")
SPELLINGS = ("word", "shape", "short", "tail", *USED_AFFIXES)
# Columns of small numbers, with a row for every value below the given one.
WORD_COLUMNS = {
    "case": 5, "usual_case": 8, "rarity": 8, "glove256": 257, "wiki256": 257, "head": 22,
    "guess": 21, "guess_if_name": 17, "in_names": 17, "early_in_names": 17, "late_in_names": 17,
}  # fmt: skip
TOKEN_COLUMNS = {
    "run": 10, "elsewhere": 5, "line": 18, "story": 4, "name_type": 17, "name_fame": 4,
    "name_place": 5,
}  # fmt: skip
NUMBERED_ROWS = sum((WORD_COLUMNS | TOKEN_COLUMNS).values())


def numbered_rows(columns: dict[str, Array], sizes: dict[str, int], first: int) -> Array:
    """Return table rows of shape (items, columns); each column has a stretch to itself."""
    limits = np.array(list(sizes.values()))
    values = np.minimum(np.array([columns[name] for name in sizes]), limits[:, None] - 1)
    return np.ascontiguousarray((values + (first + limits.cumsum() - limits)[:, None]).T)


def spelling_keys(features: TokenFeatures) -> Array:
    """Return keys of shape (distinct words, spellings)."""
    return np.stack([template_key(name, [features.words[name]]) for name in SPELLINGS], axis=1)


class Inputs(NamedTuple):
    """All but the last token are real; the last stands for a position that does not exist.

    `names` are the tokens that could be part of a name. Only they go through the upper layers.
    """

    features: TokenFeatures
    word_rows: Array
    token_rows: Array
    word: Array
    names: Array
    positions: dict[str, Array]

    def among_tokens(self, positions: tuple[str, ...], tokens: Array | slice) -> Array:
        """Return the token at each position, of shape (tokens, positions)."""
        found = np.stack([self.position(name)[tokens] for name in positions], axis=1)
        return np.where(found == NOWHERE, len(self.word) - 1, found)

    def among_names(self, positions: tuple[str, ...]) -> Array:
        """Return the same for the possible names, in their own numbering."""
        number = np.full(len(self.word), len(self.names) - 1)
        number[self.names] = np.arange(len(self.names))
        return np.asarray(number[self.among_tokens(positions, self.names)])

    def position(self, name: str) -> Array:
        """Return each token's position of this name, and NOWHERE for the last, unreal token."""
        if name not in self.positions:
            self.positions[name] = np.append(self.features.position(name), NOWHERE)
        return self.positions[name]


def add_neighbouring_names(features: TokenFeatures, names: Array) -> None:
    """Add two positions: the name before a run of names in its story, and the one after it."""
    document = np.append(features.text.document, -1)
    listed = np.append(names, NOWHERE)
    for position, edge, step in (("before", "first", -1), ("after", "last", 1)):
        own = np.where((end := features.position(edge)[names]) == NOWHERE, names, end)
        other = listed[np.searchsorted(names, own) + step]
        features.positions[position] = np.full(len(document) - 1, NOWHERE)
        features.positions[position][names] = np.where(
            document[other] == document[names], other, NOWHERE
        )


def read_inputs(features: TokenFeatures, spellings: Array) -> Inputs:
    """Turn features into the student's inputs; `spellings` are the keys that have a row."""
    keys = spelling_keys(features)
    spelt = find_rows(spellings, keys.ravel()).reshape(keys.shape)
    spelt[spelt >= 0] += NUMBERED_ROWS
    word_rows = np.hstack([spelt, numbered_rows(features.words, WORD_COLUMNS, 0)])
    token_rows = numbered_rows(features.tokens, TOKEN_COLUMNS, sum(WORD_COLUMNS.values()))
    mixed = features.read("has_capital", "")  # also `eBay` and `pro-Russian`
    names = np.flatnonzero(mixed | (features.position("fullest") != NOWHERE))
    add_neighbouring_names(features, names)
    return Inputs(
        features,
        np.pad(word_rows, [(0, 1), (0, 0)], constant_values=-1),
        np.pad(token_rows, [(0, 1), (0, 0)], constant_values=-1),
        np.append(features.text.word, len(word_rows)),
        np.append(names, len(token_rows)),
        {},
    )
