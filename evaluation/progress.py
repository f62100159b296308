import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def counted(items: Sequence[Item], doing: str) -> Iterator[Item]:
    """Says on standard error how far long work has got, a few times."""
    for number, item in enumerate(items):
        if number % max(10, len(items) // 5) == 0:
            print(f"{doing}: {number} of {len(items)}", file=sys.stderr)
        yield item
