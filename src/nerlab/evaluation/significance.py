"""Could a difference in F1 be luck?"""

from typing import Any

import numpy as np

from nerlab.corpus.types import Array, Document, Prediction, sentences_of


def document_counts(documents: list[Document], found: Prediction) -> Array:
    """Count 2 × correct, and true + predicted, in each document: F1 is the ratio of their sums."""
    # A file with few document marks, or none, is resampled by sentence.
    groups = documents if len(documents) >= 8 else [[s] for s in sentences_of(documents)]
    owners = [(index, sentence) for index, group in enumerate(groups) for sentence in group]
    counts = np.zeros((len(groups), 2), dtype=int)
    for (index, sentence), entities in zip(owners, found, strict=True):
        correct = len(set(sentence.entities) & set(entities))
        counts[index] += 2 * correct, len(sentence.entities) + len(entities)
    return counts


def paired_bootstrap(
    documents: list[Document], before: Prediction, after: Prediction, seed: int, rounds: int = 2000
) -> dict[str, Any]:
    """Return the gain in F1 from `before` to `after`, with its 95% interval, `low` to `high`."""
    counts = np.hstack([document_counts(documents, found) for found in (before, after)])
    rng, size = np.random.default_rng(seed), len(counts)
    # A draw says how often each document is taken. Both models get the same draws: "paired".
    draws = (rng.multinomial(size, np.full(size, 1 / size)) for _ in range(rounds))
    totals = np.array([counts.sum(axis=0), *(draw @ counts for draw in draws)])  # real set first
    f1_before, f1_after = (totals[:, ::2] / np.maximum(totals[:, 1::2], 1)).T
    gains = f1_after - f1_before
    low, high = np.percentile(gains[1:], [2.5, 97.5]).tolist()
    verdict = "better" if low > 0 else "worse" if high < 0 else "within noise"
    return {"gain": float(gains[0]), "low": low, "high": high, "verdict": verdict}
