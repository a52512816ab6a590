"""What became of a true entity, and the words around it."""

from collections.abc import Sequence

from nerlab.corpus.types import Entity


def overlap(one: Entity, other: Entity) -> bool:
    """Tell whether two entities share a token."""
    return one.start < other.end and other.start < one.end


def outcome(entity: Entity, found: Sequence[Entity]) -> str:
    """Say what became of a true entity."""
    if entity in found:
        return "right"
    if any(other[:2] == entity[:2] for other in found):
        return "wrong type"
    return "wrong boundary" if any(overlap(entity, other) for other in found) else "missed"


def excerpt(entity: Entity, others: Sequence[Entity], reach: int) -> slice:
    """Choose about `reach` words on each side of an entity, without cutting any of `others`."""
    start, end = max(entity.start - reach, 0), entity.end + reach
    while cut := [e for e in others if e.start < start < e.end or e.start < end < e.end]:
        start, end = min(start, cut[0].start), max(end, cut[0].end)
    return slice(start, end)
