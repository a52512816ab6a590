"""The user's own names, which add to, retype or forbid what the model finds."""

import csv
import io
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from nerlab.corpus.flat import FlatText, plain_spelling
from nerlab.corpus.formats.reading import read_text
from nerlab.decoding.spans import Spans
from nerlab.errors import InputError
from nerlab.gazetteer.matching import Gazetteer, match_key

MAX_NAMES = 1_000_000
FORBIDDEN = "O"
HEADER = re.compile(r"(phrase|name|text|term|entity|word)s?,(type|label|tag)s?", re.IGNORECASE)


def read_names(path: Path) -> dict[str, str]:
    """Read a phrase, a tab and a type from each line. A `.csv` file may have commas instead."""
    text, names = read_text(path), dict[str, str]()
    if text.count("\n") > MAX_NAMES:
        raise InputError(f"{path}: over the limit of {MAX_NAMES:,} names")
    delimiter = max("\t,;", key=text.count) if path.suffix.lower() == ".csv" else "\t"
    for number, line in enumerate(io.StringIO(text), 1):
        row = (
            next(csv.reader([line], delimiter=delimiter)) if '"' in line else line.split(delimiter)
        )
        if not (cells := [cell for cell in map(str.strip, row) if cell]):
            continue
        if len(cells) != 2:
            raise InputError(f"{path}, line {number}: expected a phrase, a tab, and a type or O")
        phrase, label = cells
        if not names and HEADER.fullmatch(f"{phrase},{label}"):
            continue
        if names.setdefault(phrase, label).lower() != label.lower():
            raise InputError(
                f"{path}, line {number}: {phrase!r} has the type {names[phrase]} above"
            )
    return names


def stored_names(names: Mapping[str, str], labels: list[str]) -> str:
    """Write names as lines for a model file, with their types spelt as the model's labels are."""
    spelling, lines = {label.lower(): label for label in [*labels, FORBIDDEN]}, []
    for phrase, label in names.items():
        if not (
            isinstance(phrase, str) and isinstance(label, str) and phrase.strip() and label.strip()
        ):
            raise InputError(f"a name needs a phrase and a type, not {phrase!r} and {label!r}")
        label = " ".join(label.split())
        lines.append(f"{' '.join(phrase.split())}\t{spelling.setdefault(label.lower(), label)}\n")
    return "".join(lines)


class UserNames(Gazetteer):
    """A gazetteer whose names have types. Of two lines for one phrase, the later counts."""

    def __init__(self, stored: str) -> None:
        rows = [line.split("\t") for line in stored.split("\n")[:-1]]
        phrases = [p if p.isascii() else " ".join(map(plain_spelling, p.split())) for p, _ in rows]
        super().__init__(phrases)
        types = dict(zip(map(match_key, phrases), (label for _, label in rows), strict=True))
        self.types = {key.upper(): label for key, label in types.items()} | types
        self.labels = set(types.values()) - {FORBIDDEN}

    def matches(self, text: FlatText) -> Spans:
        """Find the longest name at each token, from left to right, within sentences."""
        word_keys = [
            word if word.isascii() and word.isalnum() else match_key(word) for word in text.words
        ]
        begins_name = np.array([key.partition(" ")[0] in self.reach for key in word_keys], bool)
        keys, starts = (
            np.array(word_keys, object)[text.word].tolist(),
            np.flatnonzero(begins_name[text.word]),
        )
        bounds, found, done = text.bounds, [], 0
        for start, limit in zip(
            starts.tolist(), bounds[bounds.searchsorted(starts, "right")].tolist(), strict=True
        ):
            if start >= done and (end := self.longest_end(keys, start, limit)):
                found.append((start, done := end, self.types[" ".join(keys[start:end])]))
        first, last, label = np.array(found, object).reshape(-1, 3).T
        return Spans(first.astype(int), last.astype(int), label, np.ones(len(found)))

    def apply(self, text: FlatText, spans: Spans) -> Spans:
        """Put in the names, in place of what they overlap; drop what lies in a forbidden phrase."""
        matches = self.matches(text)
        names, forbidden = (
            matches.only(matches.label != FORBIDDEN),
            matches.only(matches.label == FORBIDDEN),
        )
        enclosing = forbidden.start.searchsorted(spans.start, "right") - 1
        return spans.only(np.append(forbidden.end, 0)[enclosing] < spans.end).overruled_by(names)


user_names = lru_cache(maxsize=1)(UserNames)  # a worker gets the same names with every job
