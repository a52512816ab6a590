"""Entity scores as operations on sets of spans. They agree with seqeval and conlleval."""

from collections import Counter
from typing import Any
from zlib import crc32

import numpy as np

from nerlab.corpus.types import Array, Document, Entity, Prediction, Sentence, sentences_of


def f1_score(precision: float, recall: float) -> float:
    """Return the harmonic mean of precision and recall, or 0 if both are 0."""
    return 2 * precision * recall / (precision + recall or 1)


def ratios(correct: int, predicted: int, true: int) -> dict[str, Any]:
    """Return precision, recall, F1 and the counts; a ratio with nothing to divide by is 0."""
    precision, recall = correct / max(predicted, 1), correct / max(true, 1)
    return {
        "precision": precision,
        "recall": recall,
        "f1": f1_score(precision, recall),
        "support": true,
        "predicted": predicted,
        "correct": correct,
    }


def span_scores(documents: list[Document], found: Prediction) -> dict[str, Any]:
    """Return the scores over all entities, those of each of the `types`, and their `macro` mean."""
    pairs = list(zip(sentences_of(documents), found, strict=True))
    true = Counter(entity.label for sentence, _ in pairs for entity in sentence.entities)
    predicted = Counter(entity.label for entities in found for entity in entities)
    correct = Counter(e.label for s, entities in pairs for e in {*s.entities} & {*entities})
    types = {t: ratios(correct[t], predicted[t], true[t]) for t in sorted(true | predicted)}
    macro = {
        score: sum(row[score] for row in types.values()) / max(len(types), 1)
        for score in ("precision", "recall", "f1")
    }
    return ratios(correct.total(), predicted.total(), true.total()) | {
        "macro": macro,
        "types": types,
    }


def name_key(sentence: Sentence, entity: Entity) -> int:
    """Hash an entity's lower-cased text, so that a model can keep it without the text."""
    return crc32(sentence.text(entity).lower().encode(errors="replace"))


def known_names(train: list[Document]) -> Array:
    """Return the keys of all the entities in a training set."""
    keys = {name_key(s, entity) for s in sentences_of(train) for entity in s.entities}
    return np.array(sorted(keys), np.uint32)


def novelty_scores(
    documents: list[Document], found: Prediction, known: Array
) -> dict[str, dict[str, float]]:
    """Score the names that training has seen, and the others, whether true or predicted."""
    keys, counts = set(known.tolist()), np.zeros((2, 3), int)
    for sentence, entities in zip(sentences_of(documents), found, strict=True):
        for entity in {*sentence.entities, *entities}:
            predicted, true = entity in entities, entity in sentence.entities
            counts[int(name_key(sentence, entity) not in keys)] += (
                predicted and true,
                predicted,
                true,
            )
    return {"seen in training": ratios(*counts[0].tolist()), "unseen": ratios(*counts[1].tolist())}
