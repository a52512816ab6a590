"""Finding the gazetteer's names in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.types import Entity

PIECE = re.compile(r"\w+|\S")


def match_key(text: str) -> str:
    """One spelling for Wikipedia's `São Paulo's` and the corpus's `Sao`, `Paulo`, `'s`."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("’", "'").replace("–", "-"))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(PIECE.findall(text))


class Gazetteer:
    """A set of names that can be looked up over runs of tokens."""

    def __init__(self, names: Iterable[str]) -> None:
        """Index the names as they are written, and in capitals for headlines."""
        keys = list(map(match_key, names))
        keys += [key.upper() for key in keys]
        self.keys = set(keys)
        self.reach: dict[str, int] = {}  # for a first piece, the most pieces in a name
        for key in keys:
            first = key.partition(" ")[0]
            self.reach[first] = max(self.reach.get(first, 0), key.count(" ") + 1)

    def __contains__(self, phrase: str) -> bool:
        """Is this whole phrase a name?"""
        return match_key(phrase) in self.keys

    def find(self, words: Sequence[str]) -> list[Entity]:
        """Go from left to right, and take the longest name that starts at each token."""
        keys = [word if word.isascii() and word.isalnum() else match_key(word) for word in words]
        matches: list[Entity] = []
        for start, key in enumerate(keys):
            reach = self.reach.get(key.partition(" ")[0])
            if reach and (not matches or matches[-1].end <= start):
                for end in range(min(start + reach, len(keys)), start, -1):
                    if " ".join(keys[start:end]) in self.keys:
                        matches.append(Entity(start, end, "name"))
                        break
        return matches


def match_places(matches: list[Entity], length: int) -> list[str]:
    """Each token's place in a match: its Beginning, Inside, End, a Single word, or Outside."""
    return [tag[0] for tag in entities_to_tags(matches, length, "BIOES")]
