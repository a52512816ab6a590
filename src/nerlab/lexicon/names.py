"""What the lexicon keeps of names, and of the words in them."""

import numpy as np

from nerlab.corpus.flat import owners
from nerlab.corpus.types import Array
from nerlab.features.keys import Columns, text_keys
from nerlab.features.name_spans import LONGEST_NAME, span_keys
from nerlab.lexicon.guesses import as_category


def name_keys(names: list[list[str]]) -> Array:
    """The keys under which `name_columns` looks for these names."""
    lengths = np.array(list(map(len, names)), int)
    start = lengths.cumsum() - lengths
    end = start + np.minimum(lengths, LONGEST_NAME + 1)  # so a longer name never matches
    return span_keys(text_keys(word for name in names for word in name), start, end)


def types_in_names(words: list[str], names: list[list[str]], weights: Array) -> Columns:
    """The types of the names that a word is part of: `Wang` begins many persons."""
    number = {word: index for index, word in enumerate(words)}
    word = np.array([number.get(part, -1) for name in names for part in name], int)
    name = owners(list(map(len, names)))
    first, last = np.diff(name, prepend=-1) != 0, np.diff(name, append=-1) != 0
    roles = {"in_names": word >= 0, "early_in_names": ~last, "late_in_names": last & ~first}
    columns = {}
    for role, chosen in roles.items():
        votes = np.zeros((len(words) + 1, weights.shape[1]), np.float32)
        np.add.at(votes, word[chosen], weights[name[chosen]])
        columns[role] = as_category(votes[:-1], doubt=1)
    return columns
