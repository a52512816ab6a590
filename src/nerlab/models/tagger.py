"""What every model can do."""

from typing import Any, Protocol

from nerlab.corpus.types import Document, Prediction


class Tagger(Protocol):
    """A model that learns from documents and then finds the entities in others."""

    learned: dict[str, Any]  # all that `fit` found out: builtins and arrays

    def fit(self, train: list[Document], valid: list[Document]) -> None:
        """Learn from `train`; `valid` may only be used to choose when to stop."""

    def predict(self, documents: list[Document]) -> Prediction:
        """Find the entities of every sentence."""
