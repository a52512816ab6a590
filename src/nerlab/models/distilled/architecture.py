"""What a student reads, and its layers. Each model file holds its own description."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerlab.corpus.types import Array


@dataclass(frozen=True)
class Architecture:
    """A word's state is a sum of table rows, and of a projection of its code in the lexicon.

    A layer lays the states at some positions end to end, multiplies them by its weights, and adds
    the result to the state. All tokens pass the narrow `token_layers`. A gate then picks those
    that could be in an entity, and only these pass the wide `name_layers` and are decoded.
    """

    spellings: list[str]  # columns of hashes; only a value that was frequent in training has a row
    word_columns: dict[str, int]  # columns of small numbers, each with its number of rows
    token_columns: dict[str, int]  # the same, for what depends on a token's context
    token_layers: dict[str, list[str]]  # the positions that each reads
    # The log odds of being in an entity that a token needs. With None, it needs a capital, and
    # the other tokens are decoded too, on the scores of the token layers.
    gate: float | None
    name_layers: dict[str, list[str]]  # the first of them reads the token layers' states
    pools: dict[str, str]  # the name layers whose result is averaged, and over which groups

    @cached_property
    def first_rows(self) -> dict[str, int]:
        """Return where each column's rows begin in the table; the "spellings" come last."""
        sizes = self.word_columns | self.token_columns
        return dict(
            zip([*sizes, "spellings"], np.cumsum([0, *sizes.values()]).tolist(), strict=True)
        )

    @cached_property
    def row_ranges(self) -> dict[str, Array]:
        """Return each level's first rows and its last ones, of shape (2, columns, 1)."""
        return {
            level: np.array(
                [[self.first_rows[n], self.first_rows[n] + sizes[n] - 1] for n in sizes]
            ).T[..., None]
            for level, sizes in {"word": self.word_columns, "token": self.token_columns}.items()
        }

    def table_rows(self, level: str, values: list[Array]) -> Array:
        """Return the rows for the values of the "word" or "token" columns, as (columns, items)."""
        first, last = self.row_ranges[level]
        return np.asarray(np.minimum(values + first, last))

    def layer_shapes(self, code: int, narrow: int, wide: int, tags: int) -> dict[str, list[int]]:
        """Return each layer's numbers of inputs and outputs."""
        entry = next(iter(self.name_layers))
        return {
            "code": [code, narrow],
            **{name: [len(read) * narrow, narrow] for name, read in self.token_layers.items()},
            "token_scores": [narrow, tags if self.gate is None else 1],
            **{
                name: [len(read) * (narrow if name == entry else wide), wide]
                for name, read in self.name_layers.items()
            },
            "name_scores": [wide, tags],
        }


CODE_SIZE = 24  # numbers of four bits each, which stand for what is known of a word
WIDTHS = 48, 80  # of a token's state, and of a name's
ARCHITECTURE = Architecture(
    spellings=[
        "word", "shape", "short", "tail", "prefix3", "prefix4", "suffix2", "suffix3", "suffix4",
    ],
    word_columns={
        "case": 5, "usual_case": 8, "rarity": 8, "wiki256": 257, "head": 22,
        "guess": 21, "guess_if_name": 17, "in_names": 17, "early_in_names": 17, "late_in_names": 17,
    },
    token_columns={"case_shares": 36, "listed_name": 340},
    token_layers={"near": ["", "-1", "+1"], "far": ["", "-1.-1", "+1.+1"]},
    gate=-3.5,
    name_layers={
        "entry": ["", "-1", "+1", "start", "end", "start.-1", "end.+1", "end.+1.+1", "top"],
        "neighbours": ["", "-1", "+1"],
        "mentions": [""],
        "topic": [""],
        "company": ["", "-1", "+1", "start.name_before", "end.name_after"],
    },
    pools={"mentions": "word", "topic": "document"},
)  # fmt: skip
