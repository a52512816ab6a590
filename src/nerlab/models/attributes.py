"""Numbering a corpus's attributes, so that training can keep their weights in one table."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from nerlab.corpus.types import Array
from nerlab.features.templates import ABSENT


class Attributes(NamedTuple):
    """The distinct keys, and for (tokens, templates) a row among them; -1 is none."""

    keys: Array
    rows: Array

    def most_used(self, worth: Array, least_use: float, most: int) -> "Attributes":
        """Up to `most` of them: those whose tokens' `worth` adds up to more than `least_use`."""
        use = np.zeros(len(self.keys) + 1)
        for rows in self.rows.T:
            np.add.at(use, rows, worth)
        ranked = np.argsort(-use[:-1], kind="stable")[:most]  # frequent rows share the cache
        kept = ranked[use[ranked] > least_use]
        number = np.full(len(use), -1, np.int32)
        number[kept] = np.arange(len(kept))
        return Attributes(self.keys[kept], number[self.rows])


def number_attributes(keys_by_template: Iterable[Array]) -> Attributes:
    """One template at a time, since no two share a key and small hash tables are quick."""
    keys, rows, count = [], [], 0
    for column in keys_by_template:
        numbers, distinct = pd.factorize(column)
        rows.append(np.where(column == ABSENT, -1, numbers + count).astype(np.int32))
        keys.append(distinct)
        count += len(distinct)
    return Attributes(np.concatenate(keys), np.stack(rows, axis=1))
