"""What is known of each token from its sentence and its story, and the positions it reads."""

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array
from nerlab.features.keys import Columns, Table
from nerlab.features.name_spans import name_columns
from nerlab.features.word_columns import ALL_CAPITALS, CAPITAL, NUMBER, SMALL

NOWHERE = -1  # a position is, for each token, the index of another token or this


def neighbours(text: FlatText, offset: int) -> Array:
    """Return the token `offset` steps on from each, or NOWHERE beyond the sentence."""
    other = np.arange(len(text.word)) + offset
    inside = text.sentence.take(other, mode="clip") == text.sentence
    return np.where(inside & (other >= 0) & (other < len(other)), other, NOWHERE)


def share_in(group: Array, flags: Array) -> Array:
    """Return, for each token, the share of flagged tokens in its group."""
    return np.asarray(np.bincount(group, flags)[group] / np.bincount(group)[group])


def run_ends(namelike: Array, opens: Array) -> tuple[Array, Array]:
    """Return the first and last token of the run of name-like words that each token is in."""
    joined = namelike & np.roll(namelike, 1) & ~opens
    run = np.cumsum(~joined) - 1
    first = np.flatnonzero(~joined)[run]
    last = first + np.bincount(run)[run] - 1
    return np.where(namelike, first, NOWHERE), np.where(namelike, last, NOWHERE)


def mention_positions(group: Array, fullness: Array, wanted: Array) -> Columns:
    """Find a word's previous, next and fullest mention: `Tom Hardy` for a later `Hardy`."""
    previous, following, fullest = np.full((3, len(group)), NOWHERE)
    tokens = np.flatnonzero(np.bincount(group, wanted)[group])
    order = tokens[np.argsort(group[tokens], kind="stable")]
    same = np.diff(group[order]) == 0
    previous[order[1:][same]], following[order[:-1][same]] = order[:-1][same], order[1:][same]
    order = tokens[np.lexsort((-fullness[tokens], group[tokens]))]
    leads = np.diff(group[order], prepend=-1) != 0
    fullest[order] = order[leads][np.cumsum(leads) - 1]
    positions = {"previous": previous, "next": following, "fullest": fullest}
    return {name: np.where(wanted, position, NOWHERE) for name, position in positions.items()}


def surroundings(text: FlatText, words: Columns, names: Table) -> tuple[Columns, Columns]:
    """Return the columns that depend on a token's context, and the positions it can look at."""
    case, usual, lower = (words[name][text.word] for name in ("case", "usual_case", "lower"))
    positions = {f"{offset:+}": neighbours(text, offset) for offset in (-2, -1, 1, 2)}
    opens = positions["-1"] == NOWHERE
    headline = share_in(text.sentence, words["has_small"][text.word]) == 0
    uncased = share_in(text.sentence, words["has_capital"][text.word]) == 0
    # Where a capital proves nothing, or there is none, Wikipedia's habit decides.
    usually_name = (usual > 3) | (usual == 0) & (case < NUMBER)
    capital = np.where(uncased, usually_name, (case == CAPITAL) | (case == ALL_CAPITALS))
    namelike = capital & (usually_name | ~(headline | opens))

    index = np.arange(len(case))
    first, last = run_ends(namelike, opens)
    group = np.unique(text.document << 32 | lower, return_inverse=True)[1]  # a word in a story
    fullness = np.where(headline, 0, 2 * np.minimum(last - first + 1, 4) * namelike + ~opens)
    positions |= mention_positions(group, fullness, capital) | {"first": first, "last": last}
    positions["top"] = np.searchsorted(text.document, text.document)

    run = 1 + 3 * np.minimum(index - first, 2) + np.minimum(last - index, 2)
    also_small = share_in(group, ~capital) > 0
    also_capital = share_in(group, capital & ~opens & ~headline) > 0
    numbers = np.digitize(share_in(text.sentence, case == NUMBER), [0.01, 0.3])
    prose = np.digitize(share_in(text.sentence, (case == SMALL) & ~usually_name), [0.01, 0.3])
    columns = {
        "run": namelike * run,  # how many name-like words come before and after it
        "elsewhere": capital * (1 + also_small + 2 * also_capital),  # its case in this story
        "headline": headline,
        "line": headline + 2 * numbers + 6 * prose,  # a headline, a table's row, or prose?
        "story": np.digitize(share_in(text.document, case == NUMBER), [0.05, 0.15, 0.3]),
    }
    return columns | name_columns(text, lower, capital | uncased & (usual > 2), names), positions
