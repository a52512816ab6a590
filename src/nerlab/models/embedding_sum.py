"""Summing rows of a table of weights."""

from nerlab.compiling import compiled_after
from nerlab.corpus.types import Array


@compiled_after(3_000)
def embedding_sum(rows: Array, weights: Array, totals: Array) -> None:
    """Add to each item's totals the rows of weights that it lists; -1 is none."""
    for item in range(len(rows)):
        total = totals[item]
        for row in rows[item]:
            if row >= 0:
                added = weights[row]
                for column in range(len(total)):
                    total[column] += added[column]
