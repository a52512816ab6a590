"""What the student reads of each distinct word."""

from functools import cache
from typing import NamedTuple

import numpy as np

from nerlab.corpus.types import Array
from nerlab.features.keys import Columns, Table, extend_keys, find_rows
from nerlab.features.templates import template_key
from nerlab.features.word_columns import AFFIXES, NUMBER, SMALL, word_columns
from nerlab.models.distilled.architecture import Architecture

NO_ROW = -1  # the table's last row, which is zeros


class WordInputs(NamedTuple):
    """Arrays over some words, and a last, unreal word that stands where there is no token."""

    table_rows: Array  # of shape (columns, words)
    lexicon_rows: Array
    facts: Array  # of shape (words, 4), as `Context` reads them


@cache
def spelling_seeds(spellings: tuple[str, ...]) -> Array:
    """Return a key for each spelling's name, of shape (spellings, 1)."""
    return np.array([template_key(name, []) for name in spellings])


def spelling_keys(columns: Columns, architecture: Architecture) -> Array:
    """Return keys of shape (spellings, words)."""
    values = np.array([columns[name] for name in architecture.spellings])
    return extend_keys(spelling_seeds(tuple(architecture.spellings)), values)


def columns_for(words: list[str], lexicon: Table, architecture: Architecture) -> Columns:
    """Return the words' columns, without the affixes that this network does not read."""
    return word_columns(
        words, lexicon, [name for name in architecture.spellings if name in AFFIXES]
    )


def word_inputs(
    words: list[str], lexicon: Table, architecture: Architecture, spellings: Array
) -> WordInputs:
    """Describe the words; `spellings` are the keys that have a row in the table."""
    columns = columns_for([*words, ""], lexicon, architecture)
    keys = spelling_keys(columns, architecture)
    spelt = find_rows(spellings, keys.ravel()).reshape(keys.shape)
    spelt[spelt != NO_ROW] += architecture.first_rows["spellings"]
    numbered = architecture.table_rows(
        "word", [columns[name] for name in architecture.word_columns]
    )
    rows = np.concatenate([spelt, numbered])
    rows[:, -1], columns["row"][-1] = NO_ROW, NO_ROW
    may_be_name = columns["has_capital"] | (columns["usual_case"] > 2)
    facts = [columns["lower"], may_be_name, columns["case"] == SMALL, columns["case"] == NUMBER]
    return WordInputs(rows, columns["row"], np.array(facts).T)
