"""The ways in which corpora spell their tags."""

import re
from collections.abc import Iterable, Sequence

PREFIXED = re.compile(r"(?P<part>[BIESLUM])[-_](?P<type>\w.*)", re.IGNORECASE)  # B-PER, B_PER
SUFFIXED = re.compile(r"(?P<type>[^\W\d].+)[-_](?P<part>[BIESLUM])", re.IGNORECASE)  # PER-B
UNTYPED = re.compile(r"(?P<part>[BIES])(?P<type>)", re.IGNORECASE)
BARE = re.compile(
    r"(?P<part>)(?P<type>[^\W\d].+)"
)  # PER; two characters, so not `B` or a typed `0`
UNTYPED_LABEL = "ENTITY"
NAME_THE_NUMBERS = (
    "the tags are numbers; name them in order, from 0, as in --tag-names O,B-PER,I-PER "
    "(in Python: tag_names)"
)
NOT_A_TAG = "is not an entity tag; expected O, or B-, I-, E-, S-, L- or U- and a type, as in B-PER"


def tag_spellings(
    cells: Iterable[str], tag_names: Sequence[str] = (), bare: bool = True
) -> dict[str, str]:
    """Map each cell that is a tag to its usual spelling. One column has only one way to spell.

    `b_per` is `B-PER`, and a new type stays as it is first spelt. Bare types need an `O` too.
    """
    named = {str(number): name for number, name in enumerate(tag_names)}
    distinct = {cell: named.get(cell, cell) for cell in dict.fromkeys(cells)}
    tags = {cell: "O" for cell, name in distinct.items() if name in ("O", "o")}
    has_hyphen = any(name[1:2] == "-" for name in distinct.values())
    forms = [PREFIXED, SUFFIXED, UNTYPED, *([BARE] if bare and tags and not has_hyphen else [])]
    form = next((f for f in forms if any(map(f.fullmatch, distinct.values()))), PREFIXED)
    spelling = {label.lower(): label for label in ("PER", "ORG", "LOC", "MISC")} | {
        "": UNTYPED_LABEL
    }
    for cell, name in distinct.items():
        if match := form.fullmatch(name):
            part = match["part"].upper().replace("M", "I") or "I"  # M is BMES's middle
            tags[cell] = f"{part}-{spelling.setdefault(match['type'].lower(), match['type'])}"
    return tags


def why_no_tag(cell: str, tag_names: Sequence[str]) -> str:
    """Say what is wrong with a cell that `tag_spellings` did not take."""
    if cell.isdigit() and tag_names:
        return f"the tag {cell} is not among the {len(tag_names)} proper tags that are named"
    return f"{cell[:40]!r} {NOT_A_TAG}"
