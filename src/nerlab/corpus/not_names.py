"""Tokens of raw text that are never part of a name, though news of 1996 could not teach that."""

import re

import numpy as np

from nerlab.corpus.flat import FlatText
from nerlab.corpus.types import Array

# A user's own model may have a type such as EMAIL, so only these types are ruled out.
NAME_TYPE = re.compile(r"PER|ORG|LOC|MISC|GPE", re.IGNORECASE)
ADDRESS_OR_MARKUP = re.compile(r".*@\w|https?://|www\.|[_*`]+$")
GREETINGS = {"hi", "hello", "hey", "hiya", "dear", "thanks", "cheers", "regards", "bye"}


def not_names(text: FlatText) -> Array:
    """Flag addresses, handles, Markdown's emphasis marks, and a greeting that opens a sentence."""
    flagged = [not word.isalnum() and bool(ADDRESS_OR_MARKUP.match(word)) for word in text.words]
    flags, openings = np.array(flagged, bool)[text.word], text.bounds[:-1]
    openers = map(text.words.__getitem__, text.word[openings].tolist())
    flags[openings] |= np.fromiter((word.lower() in GREETINGS for word in openers), bool)
    return np.asarray(flags)
