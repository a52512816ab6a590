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
    "load",
    "read",
    "read_conll",
    "train",
]
_HOMES = (
    "errors",
    "corpus.types",
    "corpus.formats.base",
    "corpus.formats.reading",
    "inference.tagger",
    "training.training",
)


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, so that the command starts quickly."""
    for module in (import_module(f"nerlab.{home}") for home in _HOMES if name in __all__):
        if hasattr(module, name):
            return getattr(module, name)
    raise AttributeError(f"module 'nerlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
