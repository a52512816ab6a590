"""Named entity recognition for English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nerlab.corpus.formats.base import InputWarning
    from nerlab.corpus.formats.reading import read, read_conll
    from nerlab.corpus.marked_text import Entities, TextEntity
    from nerlab.corpus.types import Document, Entity, Sentence
    from nerlab.errors import InputError
    from nerlab.inference.tagger import TextTagger, load
    from nerlab.training.distilling import distil
    from nerlab.training.training import train

__all__ = [
    "Document",
    "Entities",
    "Entity",
    "InputError",
    "InputWarning",
    "Sentence",
    "TextEntity",
    "TextTagger",
    "distil",
    "load",
    "read",
    "read_conll",
    "train",
]
_HOMES = {
    "corpus.formats.base": ["InputWarning"],
    "corpus.formats.reading": ["read", "read_conll"],
    "corpus.marked_text": ["Entities", "TextEntity"],
    "corpus.types": ["Document", "Entity", "Sentence"],
    "errors": ["InputError"],
    "inference.tagger": ["TextTagger", "load"],
    "training.distilling": ["distil"],
    "training.training": ["train"],
}


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, so that the command starts quickly."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"nerlab.{home}"), name)
    raise AttributeError(f"module 'nerlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
