"""What is known of each distinct word: its spelling, and its row in the lexicon."""

from collections.abc import Iterable
from operator import itemgetter

import numpy as np

from nerlab.assignment.shapes import short_word_shape, word_shape
from nerlab.corpus.flat import number_distinct
from nerlab.features.keys import Columns, Table, look_up, text_keys

SMALL, CAPITAL, ALL_CAPITALS, NUMBER, SYMBOL = range(5)
LEVELS = 4  # a guess at a type is stored as 1 + LEVELS * type + how sure it is; 0 is no guess
AFFIXES = {f"prefix{n}": slice(n) for n in (2, 3, 4)}
AFFIXES.update({f"suffix{n}": slice(-n, None) for n in (1, 2, 3, 4)})
ZEROS = "".join("0" if chr(code).isdigit() else chr(code) for code in range(128))


def case_of(shape: str) -> int:
    """Classify a word's shape as SMALL, CAPITAL, ALL_CAPITALS, NUMBER or SYMBOL."""
    if shape.startswith("X"):
        return CAPITAL if "x" in shape else ALL_CAPITALS
    return {"x": SMALL, "d": NUMBER}.get(shape[:1], SYMBOL)


def word_columns(words: list[str], lexicon: Table, affixes: Iterable[str] = AFFIXES) -> Columns:
    """Return an array for each property, with a number for each word."""
    lower = list(map(str.lower, words))
    plain = [w if w.isalpha() else w.translate(ZEROS) for w in lower]  # 1996 is as good as 2024
    shapes, shape = number_distinct(map(word_shape, words))
    columns = look_up(lexicon, lower_keys := text_keys(lower))
    columns |= {
        "exact": text_keys(words),
        "lower": lower_keys,
        "word": text_keys(plain),
        "shape": text_keys(shapes)[shape],
        "short": text_keys(map(short_word_shape, shapes))[shape],
        "case": np.array(list(map(case_of, shapes)), int)[shape],
        "has_small": np.array(["x" in s for s in shapes], bool)[shape],
        "has_capital": np.array(["X" in s for s in shapes], bool)[shape],
        **{name: text_keys(map(itemgetter(AFFIXES[name]), plain)) for name in affixes},
    }
    columns["kind"] = columns["case"] + 5 * ((columns["guess"] + LEVELS - 1) // LEVELS)

    # `Paris-based` is in no list, but its two ends say a lot.
    hyphenated = np.flatnonzero(np.array(["-" in s for s in shapes], bool)[shape])
    parts = [plain[index].split("-") for index in hyphenated]
    columns["head"], columns["tail"] = np.zeros((2, len(words)), np.int64)
    columns["head"][hyphenated] = 1 + look_up(lexicon, text_keys(p[0] for p in parts))["guess"]
    columns["tail"][hyphenated] = text_keys(p[-1] for p in parts)
    return columns
