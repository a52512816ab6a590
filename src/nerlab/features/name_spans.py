"""Finding the gazetteer's typed names in flat text."""

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.features.keys import Columns, Table, extend_keys, look_up

LONGEST_NAME = 6  # tokens


def short_keys(keys: Array) -> Array:
    """Keep the better half of each key's bits, which halves the table's size."""
    return (keys >> 32).astype(np.int32)


def span_keys(token_keys: Array, start: Array, end: Array) -> Array:
    """Return one key for the tokens of each span."""
    keys, longer = np.zeros(len(start), np.int64), np.arange(len(start))
    for step in range((end - start).max(initial=0)):
        longer = longer[start[longer] + step < end[longer]]
        keys[longer] = extend_keys(keys[longer], token_keys[start[longer] + step])
    return short_keys(keys)


def name_columns(text: FlatText, lower: Array, possible: Array, names: Table) -> Columns:
    """Describe the longest name over each token: its type, link count, and the token's place.

    `lower` has the keys of the lower-cased tokens. A name begins and ends at `possible` tokens.
    """
    name_type, link_level, place = np.zeros((3, len(lower)), np.int64)
    start = np.flatnonzero(possible)
    keys = np.zeros(len(start), np.int64)
    sentence = np.append(text.sentence, -1)
    for extra in range(LONGEST_NAME):  # all candidates grow by one token at a time
        fits = sentence[start + extra] == sentence[start]
        start = start[fits]
        keys = extend_keys(keys[fits], lower[start + extra])
        whole = possible[start + extra]
        found = look_up(names, short_keys(keys[whole]))
        listed = found["type"] > 0
        for step in range(extra + 1):
            tokens = start[whole][listed] + step
            name_type[tokens], link_level[tokens] = found["type"][listed], found["fame"][listed]
            place[tokens] = 1 + (step == 0) + 2 * (step == extra)  # inside, first, last or both
    return {"name_type": name_type, "name_fame": link_level, "name_place": place}
