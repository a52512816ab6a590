"""Finding the gazetteer's names in a sentence."""

import re
from collections.abc import Iterable, Sequence

from nerlab.corpus.schemes import entities_to_tags
from nerlab.corpus.spelling import strip_accents
from nerlab.corpus.types import Entity

PIECE = re.compile(r"\w+|\S")


def match_key(text: str) -> str:
    """Give one spelling to Wikipedia's `São Paulo's` and the corpus's `Sao`, `Paulo`, `'s`."""
    if not text.isascii():
        text = strip_accents(text.replace("’", "'").replace("–", "-"))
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
        """Tell whether this whole phrase is a name."""
        return match_key(phrase) in self.keys

    def longest_end(self, keys: Sequence[str], start: int, limit: int) -> int | None:
        """Return where the longest name ends that lies in `keys[start:limit]` and begins it."""
        reach = self.reach.get(keys[start].partition(" ")[0], 0)
        for end in range(min(start + reach, limit), start, -1):
            if " ".join(keys[start:end]) in self.keys:
                return end
        return None

    def find(self, words: Sequence[str]) -> list[Entity]:
        """Go from left to right, and take the longest name that starts at each token."""
        keys = [word if word.isascii() and word.isalnum() else match_key(word) for word in words]
        matches: list[Entity] = []
        for start in range(len(keys)):
            is_free = not matches or matches[-1].end <= start
            if is_free and (end := self.longest_end(keys, start, len(keys))):
                matches.append(Entity(start, end, "name"))
        return matches

    def places(self, words: Sequence[str]) -> list[str]:
        """Give each token's place in a name: Beginning, Inside, End, a Single word, or Outside."""
        return [tag[0] for tag in entities_to_tags(self.find(words), len(words), "BIOES")]
