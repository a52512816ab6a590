"""Counting what a corpus holds."""

from collections import Counter

from nerlab.corpus.types import Document, sentences_of


def corpus_counts(documents: list[Document]) -> dict[str, int]:
    """Count the documents, sentences, tokens and entities."""
    sentences = sentences_of(documents)
    return {
        "documents": len(documents),
        "sentences": len(sentences),
        "tokens": sum(len(sentence.words) for sentence in sentences),
        "distinct_words": len({word for sentence in sentences for word in sentence.words}),
        "longest_sentence": max(len(sentence.words) for sentence in sentences),
        "entities": sum(len(sentence.entities) for sentence in sentences),
    }


def entity_counts(documents: list[Document]) -> dict[str, int]:
    """Count the entities of each type."""
    labels = Counter(e.label for sentence in sentences_of(documents) for e in sentence.entities)
    return dict(sorted(labels.items()))
