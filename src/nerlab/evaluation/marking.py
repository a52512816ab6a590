"""Marking the entities in a sentence."""

import html
from collections.abc import Sequence

from nerlab.corpus.types import Entity


def bracketed(words: Sequence[str], entities: Sequence[Entity]) -> list[str]:
    """Return the words with their entities marked as plain text: `[Peru]LOC`."""
    marked = list(words)
    for start, end, label in entities:
        marked[start] = f"[{marked[start]}"
        marked[end - 1] += f"]{label}"
    return marked


def highlighted(words: Sequence[str], entities: Sequence[Entity]) -> list[str]:
    """Return the words as escaped HTML, with their entities highlighted."""
    marked = [html.escape(word) for word in words]
    for start, end, label in entities:
        marked[start] = f"<mark>{marked[start]}"
        marked[end - 1] += f" <sub><b>{html.escape(label)}</b></sub></mark>"
    return marked
