"""Entity-level scores, from seqeval."""

from typing import Any

from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Document, Prediction, sentences_of


def bio_pair(documents: list[Document], found: Prediction) -> list[list[list[str]]]:
    """Return the true and the predicted entities as BIO tags, one for each real token."""
    pairs = list(zip(sentences_of(documents), found, strict=True))
    true = [entities_to_tags(sentence.entities, len(sentence.words)) for sentence, _ in pairs]
    return [true, [entities_to_tags(entities, len(sentence.words)) for sentence, entities in pairs]]


def entity_scores(documents: list[Document], found: Prediction) -> dict[str, float]:
    """Return precision, recall and F1 over all entities, in seqeval's default (conlleval) mode."""
    precision, recall, f1, _ = precision_recall_fscore_support(
        *bio_pair(documents, found), average="micro", zero_division=0
    )
    return {"precision": float(precision), "recall": float(recall), "f1": float(f1)}


def print_report(documents: list[Document], found: Prediction) -> list[dict[str, Any]]:
    """Print seqeval's classification report, and return its rows."""
    true, predicted = bio_pair(documents, found)
    print(classification_report(true, predicted, digits=4, zero_division=0))
    report = classification_report(true, predicted, output_dict=True, zero_division=0)
    return [
        {"type": name, "f1": row.pop("f1-score"), **row, "support": int(row["support"])}
        for name, row in report.items()
    ]
