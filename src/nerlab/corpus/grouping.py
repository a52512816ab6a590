"""Cutting a stream of items into groups of a bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def groups_of(
    items: Iterable[Item], size: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """Give runs of items, in order, each ended as soon as their sizes reach the limit."""
    group, total = [], 0
    for item in items:
        group.append(item)
        total += size(item) + 1
        if total >= limit:
            yield group
            group, total = [], 0
    if group:
        yield group
