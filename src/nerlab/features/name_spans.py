"""Finding the gazetteer's typed names in flat text."""

import numpy as np

from nerlab.corpus.flat import FlatText, ranges
from nerlab.corpus.types import Array
from nerlab.features.keys import MIXER, Columns, Table, extend_keys, find_rows

LONGEST_NAME = 6  # tokens
STEPS = np.arange(LONGEST_NAME)[:, None]
# Times a column of tokens' keys, this gives what `extend_keys` would after each token.
KEY_MATRIX = np.tril(MIXER ** np.abs(1 + STEPS - STEPS.T))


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
    columns = np.zeros((3, len(lower)), np.int64)
    first = possible.nonzero()[0][::-1]  # of two equally long names, the earlier is written last
    last = first + STEPS
    fits = text.sentence.take(last, mode="clip") == text.sentence[first]
    extra, which = (fits & possible.take(last, mode="clip") & (last < len(lower))).nonzero()
    keys = (KEY_MATRIX @ lower.take(last, mode="clip"))[extra, which]
    rows = find_rows(names["keys"], short_keys(keys))
    [listed] = names["type"][rows].nonzero()
    start, extra, rows = first[which[listed]], extra[listed], rows[listed]
    name, tokens = ranges(start, start + extra + 1)
    step, rows = tokens - start[name], rows[name]
    place = 1 + (step == 0) + 2 * (step == extra[name])  # inside, first, last or both
    columns[:, tokens] = names["type"][rows], names["fame"][rows], place
    return {"name_type": columns[0], "name_fame": columns[1], "name_place": columns[2]}
