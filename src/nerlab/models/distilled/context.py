"""What the student reads around each token: columns, positions to look at, and groups to pool.

A position gives, for each token, the index of another token or NOWHERE. That index is the last
token's, which is unreal. Positions chain: `end.+1` is the token after the `end` of a name.
"""

from functools import cached_property

import numpy as np

from nerlab.corpus.flat import FlatText, group_bounds, owners
from nerlab.corpus.types import Array
from nerlab.features.name_spans import name_columns
from nerlab.features.surroundings import NOWHERE
from nerlab.features.templates import Lexicon, TokenFeatures

SHARE_EDGES = np.array([0.001, 0.2, 0.4, 0.6, 0.8])


class Context:
    """The columns and positions of one text. `facts` has a row of `WordInputs` for each token."""

    names: Array  # the tokens that have passed the gate, and then NOWHERE
    name_number: Array  # each token's place among those
    runs: Array  # the bounds, among those, of their unbroken runs

    def __init__(self, text: FlatText, lexicon: Lexicon, facts: Array) -> None:
        self.text, self.lexicon, self.size = text, lexicon, len(text.word)
        self.lower, self.may_be_name, self.is_small, self.is_number = facts[:-1].T
        self.bounds, index = text.bounds, np.arange(self.size + 1)
        before, after = index - 1, index + 1
        before[self.bounds] = after[self.bounds[1:] - 1] = after[-1] = NOWHERE
        self.positions: dict[str, Array] = {"": index, "-1": before, "+1": after}

    @cached_property
    def features(self) -> TokenFeatures:
        """Return the CRF's columns and positions, which a network may read too."""
        return TokenFeatures(self.text, self.lexicon, affixes=())

    def column(self, name: str) -> Array:
        """Return a small number for each real token."""
        if name == "case_shares":  # is the sentence prose, a headline, or a table's row?
            lengths = self.bounds[1:] - self.bounds[:-1]
            counts = np.add.reduceat([self.is_small, self.is_number], self.bounds[:-1], axis=1)
            small, numbers = SHARE_EDGES.searchsorted(counts / lengths)
            return np.asarray((6 * small + numbers).repeat(lengths))
        if name == "listed_name":
            found = name_columns(self.text, self.lower, self.may_be_name > 0, self.lexicon["names"])
            return np.asarray(
                20 * found["name_type"] + 5 * found["name_fame"] + found["name_place"]
            )
        return self.features.tokens[name]

    def capitalised(self) -> Array:
        """Flag the real tokens that have a capital, or are taken to have lost one."""
        features = self.features
        has_capital = features.read("has_capital", "") > 0
        return np.asarray(has_capital | (features.position("fullest") != NOWHERE))

    def choose_names(self, chosen: Array) -> None:
        """Note which real tokens could be in an entity, and add the positions among them."""
        [tokens] = chosen.nonzero()
        self.names, number = np.concatenate([tokens, [NOWHERE]]), np.arange(len(tokens))
        self.runs = runs = group_bounds(tokens - number + self.text.sentence[tokens])
        documents = group_bounds(self.text.document[tokens])
        run, before, after = owners(runs[1:] - runs[:-1]), number - 1, number + 1
        before[documents[:-1]] = after[documents[1:] - 1] = NOWHERE
        top = self.text.document.searchsorted(self.text.document[tokens])
        ends = self.names[np.array([runs[run], runs[run + 1] - 1, before, after])]
        found = np.full((6, self.size + 1), NOWHERE, np.int32)
        found[:4, tokens], found[4, tokens], found[5, tokens] = ends, top, number
        *positions, self.name_number = found
        kinds = "start", "end", "name_before", "name_after", "top"
        self.positions.update(zip(kinds, positions, strict=True))

    def position(self, name: str) -> Array:
        """Return the token at a position that is no chain."""
        if name not in self.positions:
            if name in ("before", "after"):  # the names around a run of capitalised words
                edge = self.position("first" if name == "before" else "last")
                own = np.where(edge == NOWHERE, self.positions[""], edge)
                self.positions[name] = self.positions[f"name_{name}"][own]
            else:
                self.positions[name] = np.append(self.features.position(name), NOWHERE)
        return self.positions[name]

    def follow(self, chains: list[str], tokens: Array | slice) -> Array:
        """Return the token at each position from these tokens, of shape (tokens, positions)."""
        found = []
        for chain in chains:
            reached = tokens
            for step in chain.split("."):
                reached = self.position(step)[reached]
            found.append(reached)
        return np.array(found).T

    def groups(self, kind: str) -> tuple[Array, Array]:
        """Return an order of the names, and in it the bounds of each "document" or "word" in it."""
        tokens = self.names[:-1]
        keys = self.text.document[tokens] << 32 | (self.lower[tokens] if kind == "word" else 0)
        keys = np.concatenate([keys, [NOWHERE]])
        order = keys.argsort(kind="stable")
        return order, group_bounds(keys[order])
