"""From word vectors to clusters, which a CRF can use as it uses any other category."""

from collections.abc import Iterable

import numpy as np
from sklearn.cluster import KMeans

from nerlab.corpus.types import Array
from nerlab.resources.vectors import Vectors, vector_rows


class UnitVectors:
    """Vectors of length one, found by the lower-cased word. Row -1 is zeros, for the unknown."""

    def __init__(self, vectors: Vectors) -> None:
        """Scale and index the vectors."""
        lengths = np.linalg.norm(vectors.table, axis=1, keepdims=True)
        self.table = np.pad(vectors.table / np.maximum(lengths, 1e-9), [(0, 1), (0, 0)])
        self.row = vector_rows(vectors)

    def rows(self, words: Iterable[str]) -> Array:
        """Return each word's row."""
        return np.array([self.row.get(word, -1) for word in words], np.int32)


def clusters(table: Array, count: int, seed: int) -> Array:
    """Return the k-means cluster, from 1, of each row of `UnitVectors.table`; 0 for the last."""
    if len(table) <= count:
        return np.append(np.arange(1, len(table)), 0)
    # The centres come from the commoner words, whose vectors are the reliable ones.
    kmeans = KMeans(count, init="random", n_init=1, max_iter=12, random_state=seed)
    return np.append(kmeans.fit(table[:-1][:120_000]).predict(table[:-1]) + 1, 0)
