"""Features of a single word."""

from nltk.stem import PorterStemmer

STEMMER = PorterStemmer()


def stem(word: str) -> str:
    """Return the lower-cased word without its ending: `Running` gives `run`."""
    return str(STEMMER.stem(word.lower()))


def has_digit(word: str) -> bool:
    """Tell whether a word has a digit, as `1996` and `F-16` have."""
    return any(char.isdigit() for char in word)


def is_upper_digit_dash(word: str) -> bool:
    """Tell whether a word is in upper case with a digit and a dash, as `F-16` is."""
    return word.isupper() and has_digit(word) and "-" in word


def prefixes(word: str) -> list[str]:
    """Return the first one to four characters: `Paris` gives `P`, `Pa`, `Par` and `Pari`."""
    return [word[:length] for length in range(1, min(len(word), 4) + 1)]


def suffixes(word: str) -> list[str]:
    """Return the last one to four characters: `Paris` gives `s`, `is`, `ris` and `aris`."""
    return [word[-length:] for length in range(1, min(len(word), 4) + 1)]
