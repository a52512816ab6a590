"""One spelling for words that are typed in several ways."""

import unicodedata
from typing import Literal


def strip_accents(text: str, form: Literal["NFD", "NFKD"] = "NFKD") -> str:
    """Return the letters without their accents: `São` gives `Sao`."""
    letters = unicodedata.normalize(form, text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
