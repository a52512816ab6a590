"""How fast a tagger tags."""

import time

from nerlab.assignment.harness import Tagger
from nerlab.corpus.types import Document, Prediction, sentences_of


def timed_prediction(tagger: Tagger, documents: list[Document]) -> tuple[Prediction, float]:
    """Return what a tagger finds, and its seconds once its code is loaded and compiled."""
    tagger.predict([sentences_of(documents)[:200]])
    start = time.perf_counter()
    found = tagger.predict(documents)
    return found, time.perf_counter() - start


def kilobits(documents: list[Document]) -> float:
    """Measure the text in thousands of bits: its tokens in UTF-8, with a space after each."""
    return sum(len(word.encode()) + 1 for s in sentences_of(documents) for word in s.words) * 0.008
