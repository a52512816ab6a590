"""The words of the field, as types."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]


class Entity(NamedTuple):
    """A name: the tokens from `start` up to but not including `end`, and its type."""

    start: int
    end: int
    label: str


class Sentence(NamedTuple):
    """Words with their part-of-speech and chunk tags (empty if unknown) and true entities."""

    words: tuple[str, ...]
    pos: tuple[str, ...] = ()
    chunks: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()

    def text(self, entity: Entity) -> str:
        """Return the words that an entity covers."""
        return " ".join(self.words[entity.start : entity.end])


Document = list[Sentence]
Prediction = list[list[Entity]]  # what a model finds: one list of entities for each sentence


def sentences_of(documents: Iterable[Document]) -> list[Sentence]:
    """List all the sentences of some documents, in order."""
    return [sentence for document in documents for sentence in document]
