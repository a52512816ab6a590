"""Numbers that stand for strings: quick to combine, and a table of them holds no text."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from nerlab.corpus.types import Array

MIXER = np.int64(0x5851F42D4C957F2D)  # odd, with well-mixed bits; products wrap around
Columns = dict[str, Array]  # for each property, one number a row
Table = Columns  # with sorted "keys"; the other columns end in a 0 for what is not listed


def text_keys(texts: Iterable[str]) -> Array:
    """Return a 32-bit hash of each string."""
    return np.fromiter(map(crc32, map(str.encode, texts)), np.uint32)


def extend_keys(keys: Array | int, values: Array) -> Array:
    """Return the 64-bit keys of sequences after one more value each; the empty one's is 0."""
    return np.asarray(np.add(keys, values, dtype=np.int64) * MIXER)


def make_table(keys: Array, columns: Columns) -> Table:
    """Index rows of small numbers by their keys; of equal keys, the first counts."""
    distinct, rows = np.unique(keys, return_index=True)
    table = {name: np.append(column[rows], 0) for name, column in columns.items()}
    return {"keys": distinct} | {n: c.astype(np.min_scalar_type(c.max())) for n, c in table.items()}


def find_rows(keys: Array, wanted: Array) -> Array:
    """Return each wanted key's row among sorted keys; -1, the last row, if it is absent."""
    if not len(keys):
        return np.full(len(wanted), -1)
    order, rows = wanted.argsort(), np.empty(len(wanted), np.intp)
    rows[order] = keys[:-1].searchsorted(wanted[order])  # in order, it is several times faster
    rows[keys[rows] != wanted] = -1
    return rows


def columns_at(table: Table, rows: Array) -> Columns:
    """Return what a table says in these rows."""
    return {name: column[rows].astype(np.int64) for name, column in table.items() if name != "keys"}


def look_up(table: Table, wanted: Array) -> Columns:
    """Return what a table says about each key."""
    return columns_at(table, find_rows(table["keys"], wanted))
