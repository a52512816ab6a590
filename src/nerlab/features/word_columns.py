"""What is known of each distinct word: its spelling, and its row in the lexicon."""

from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter

import numpy as np

from nerlab.assignment.shapes import short_word_shape, word_shape
from nerlab.corpus.flat import number_distinct
from nerlab.features.keys import Columns, Table, columns_at, find_rows, text_keys

SMALL, CAPITAL, ALL_CAPITALS, NUMBER, SYMBOL = range(5)
LEVELS = 4  # a guess at a type is stored as 1 + LEVELS * type + how sure it is; 0 is no guess
AFFIXES = {f"prefix{n}": slice(n) for n in (2, 3, 4)}
AFFIXES.update({f"suffix{n}": slice(-n, None) for n in (1, 2, 3, 4)})
SHAPE_COLUMNS = ("shape", "short", "case", "has_small", "has_capital")
ZEROS = "".join("0" if chr(code).isdigit() else chr(code) for code in range(128))


def case_of(shape: str) -> int:
    """Classify a word's shape as SMALL, CAPITAL, ALL_CAPITALS, NUMBER or SYMBOL."""
    if shape.startswith("X"):
        return CAPITAL if "x" in shape else ALL_CAPITALS
    return {"x": SMALL, "d": NUMBER}.get(shape[:1], SYMBOL)


@lru_cache(maxsize=10_000)
def shape_facts(shape: str) -> tuple[int, ...]:
    """Return the values of `SHAPE_COLUMNS` for a word of this shape."""
    keys = text_keys([shape, short_word_shape(shape)]).tolist()
    return *keys, case_of(shape), "x" in shape, "X" in shape


def word_columns(words: list[str], lexicon: Table, affixes: Iterable[str] = AFFIXES) -> Columns:
    """Return an array for each property, with a number for each word."""
    lower = list(map(str.lower, words))
    plain = [w if w.isalpha() else w.translate(ZEROS) for w in lower]  # 1996 is as good as 2024
    shapes, shape = number_distinct(map(word_shape, words))
    facts = np.array(list(map(shape_facts, shapes)), np.int64).reshape(-1, len(SHAPE_COLUMNS))
    rows = find_rows(lexicon["keys"], lower_keys := text_keys(lower))
    columns = columns_at(lexicon, rows) | {
        "row": rows,
        "exact": text_keys(words),
        "lower": lower_keys,
        "word": text_keys(plain),
        **dict(zip(SHAPE_COLUMNS, facts.T.take(shape, axis=1), strict=True)),
        **{name: text_keys(map(itemgetter(AFFIXES[name]), plain)) for name in affixes},
    }
    columns["kind"] = columns["case"] + 5 * ((columns["guess"] + LEVELS - 1) // LEVELS)

    # `Paris-based` is in no list, but its two ends say a lot.
    columns["head"], columns["tail"] = np.zeros((2, len(words)), np.int64)
    if hyphenated := [index for index, word in enumerate(words) if "-" in word]:
        parts = [plain[index].split("-") for index in hyphenated]
        heads = find_rows(lexicon["keys"], text_keys(p[0] for p in parts))
        columns["head"][hyphenated] = 1 + lexicon["guess"][heads]
        columns["tail"][hyphenated] = text_keys(p[-1] for p in parts)
    return columns
