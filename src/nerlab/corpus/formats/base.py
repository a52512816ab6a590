"""What every reader of labelled data takes, and what it gives."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nerlab.corpus.schemes import tags_to_entities
from nerlab.corpus.types import Document, Entity, Sentence
from nerlab.errors import InputError


class InputWarning(UserWarning):
    """Something in an input was settled by a stated rule, and the user should know of it."""


class Request(NamedTuple):
    """A file, and what its user has said of it: see `nerlab.read`."""

    path: Path
    columns: Sequence[str] = ()
    tag_names: Sequence[str] = ()

    def fault(self, line: int, cause: str) -> InputError:
        """Make the error for a fault on a line."""
        return InputError(f"{self.path}, line {line}: {cause}")

    def report(self, what: str, lines: list[int]) -> None:
        """Warn of something that happened on these lines, if on any."""
        if lines:
            message = f"{self.path}: {what}: {len(lines):,}, the first on line {lines[0]}"
            warnings.warn(message, InputWarning, stacklevel=2)


@dataclass
class Corpus:
    """A file's documents, with what is needed to point into the file and to write it again."""

    documents: list[Document]
    lines: list[int]  # on which each sentence begins
    line_per_token: bool = False
    # For a form with raw text: each document's, and its sentences' tokens as [start, end].
    texts: list[tuple[str, list[list[list[int]]]]] | None = None


def tagged_sentence(
    words: Sequence[str], tags: Sequence[str], pos: Sequence[str] = (), chunks: Sequence[str] = ()
) -> Sentence:
    """Make a sentence without its empty tokens. An entity of nothing else raises ValueError."""
    entities = tags_to_entities(tags)
    if all(words):
        return Sentence(tuple(words), tuple(pos), tuple(chunks), tuple(entities))
    before = [0]  # the number of real tokens before each place
    for word in words:
        before.append(before[-1] + bool(word))
    moved = tuple(Entity(before[start], before[end], label) for start, end, label in entities)
    if any(entity.start == entity.end for entity in moved):
        raise ValueError("an entity has only an empty token")
    kept = (
        tuple(c for c, word in zip(column, words, strict=False) if word)
        for column in (words, pos, chunks)
    )
    return Sentence(next(kept), next(kept), next(kept), moved)
