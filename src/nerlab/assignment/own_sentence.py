"""Tagging a sentence that you type."""

import re

from nerlab.assignment.harness import Tagger
from nerlab.assignment.output import present
from nerlab.corpus.types import Sentence
from nerlab.errors import InputError
from nerlab.evaluation.marking import bracketed, highlighted


def show_entities(tagger: Tagger, text: str) -> None:
    """Cut a text into tokens much as CoNLL does, tag them, and highlight the names."""
    token = (
        r"(?:[A-Za-z]\.){2,}|'s\b|\w+(?:[-.&]\w+|,\d+|'(?!s\b)\w+)*|\S"  # U.S.  's  AT&T  O'Neill
    )
    if not (words := tuple(re.findall(token, text.replace("’", "'")))):
        raise InputError("type a sentence between the quotes")
    [entities] = tagger.predict([[Sentence(words)]])
    page = f"<p>{' '.join(highlighted(words, entities))}</p>"
    present(" ".join(bracketed(words, entities)), {"text/html": page})
