"""Entities in raw text, and how they look in a terminal or on a page."""

import html
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from zlib import crc32

COLOURS = (
    (34, "#cfe3ff"),
    (33, "#ffe2b8"),
    (32, "#cdefd3"),
    (35, "#f0d5f5"),
    (36, "#c8f0ee"),
    (31, "#ffd3d0"),
)
CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)"
)  # a terminal would obey these


class TextEntity(NamedTuple):
    """An entity in a text: `text` is `source[start:end]`. `confidence` is from 0 to 1."""

    start: int
    end: int
    text: str
    label: str
    confidence: float


def colour(label: str) -> tuple[int, str]:
    """Return a label's colour, for a terminal and for a page; the same in every run."""
    usual = ("PER", "ORG", "LOC", "MISC", "DATE", "MONEY")
    return COLOURS[usual.index(label) if label in usual else crc32(label.encode()) % len(COLOURS)]


class Entities(list[TextEntity]):
    """A list of entities that knows its `source` text, and so can show itself in a notebook."""

    __slots__ = ("source",)

    def __init__(self, source: str, entities: Iterable[TextEntity] = ()) -> None:
        super().__init__(entities)
        self.source = source

    def marked(self, plain: Callable[[str], str], mark: Callable[[TextEntity], str]) -> str:
        """Return the source, with `mark` applied to the entities and `plain` to the rest."""
        parts, done = [], 0
        for entity in sorted(self):
            parts += [plain(self.source[done : entity.start]), mark(entity)]
            done = entity.end
        return "".join([*parts, plain(self.source[done:])])

    def to_html(self) -> str:
        """Return the source with its entities highlighted; all of it is escaped."""

        def mark(entity: TextEntity) -> str:
            style = f"background:{colour(entity.label)[1]};color:#111;padding:0 .25em"
            return (
                f'<mark style="{style};border-radius:.25em" title="{entity.confidence:.0%} sure">'
                f"{html.escape(entity.text)} "
                f'<b style="font-size:.65em">{html.escape(entity.label)}</b></mark>'
            )

        body = self.marked(html.escape, mark)
        return f'<p style="white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.7">{body}</p>'

    _repr_html_ = to_html

    def to_text(self, in_terminal: bool = False, coloured: bool = False) -> str:
        """Return the source with its entities as `[Peru LOC]`; a terminal gets no control codes."""

        def plain(text: str) -> str:
            return CONTROL.sub("\ufffd", text) if in_terminal else text

        def mark(entity: TextEntity) -> str:
            text = plain(f"[{entity.text} {entity.label}]")
            return f"\x1b[1;{colour(entity.label)[0]}m{text}\x1b[0m" if coloured else text

        return self.marked(plain, mark)
